import { button, element, ownThePlainKeys, say } from "../../views/js/dom.js";
import { fill } from "../../views/js/words.js";

/**
 * What widget.py sends: the records of steps.py, in words.
 * @typedef {"running" | "ready" | "waiting" | "done"} State
 * @typedef {{name: string, state: State, note: string, lines: number[]}} Task
 * @typedef {object} Step
 * @property {string} what
 * @property {string} why
 * @property {string} kind
 * @property {string} clock
 * @property {Task[]} tasks
 * @property {number[]} ran
 * @property {string} printed
 * @property {number | null} blamed
 * @typedef {{source: string[], names: string[], steps: Step[], words: Record<string, string>}} Recording
 * @typedef {{node: HTMLElement, show: (at: number) => void}} Part
 */

/** @type {State[]} */
const STATES = ["running", "ready", "waiting", "done"];
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const MOST_MARKERS = 4;
const KEYWORDS =
  "and as assert break class continue def del elif else except finally for from global if " +
  "import in is lambda nonlocal not or pass raise return try while with yield None True False";
const TOKENS = new RegExp(
  String.raw`(?<comment>#.*)|(?<string>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|` +
    String.raw`\b(?:(?<await>await|async)|(?<keyword>${KEYWORDS.replaceAll(" ", "|")})|` +
    String.raw`(?<number>\d[\d_.]*))\b|\w+|.`,
  "gu",
);

/** @param {string} name @param {(Node | string)[]} children */
const box = (name, ...children) => element("div", { class: name }, ...children);

/** @param {string} name @param {(Node | string)[]} children */
const span = (name, ...children) => element("span", { class: name }, ...children);

/** @param {Recording} recording @param {string} name @param {string} look */
const badge = ({ names }, name, look) => span(`badge ${look}`, LETTERS[names.indexOf(name)]);

/** @param {Step} step @param {State} state */
const inState = (step, state) => step.tasks.filter((task) => task.state === state);

/** @param {string} line */
function highlighted(line) {
  return [...line.matchAll(TOKENS)].map(({ 0: text, groups = {} }) => {
    const kind = Object.keys(groups).find((name) => groups[name]);
    return kind ? span(kind, text) : text;
  });
}

/**
 * Backticks mark code, and a task's name gets its letter once the task is made.
 * @param {string} text
 * @param {Recording} recording
 * @param {Task[]} tasks
 */
function prose(text, recording, tasks) {
  return text.split("`").map((part, place) => {
    if (place % 2 === 0) return part;
    const letter = tasks.some(({ name }) => name === part) ? [badge(recording, part, "named")] : [];
    return element("code", {}, ...letter, part);
  });
}

/**
 * Scrolls only `pane`, where scrollIntoView would move the notebook too.
 * @param {HTMLElement} pane
 * @param {HTMLElement | null} row
 */
function reveal(pane, row) {
  if (!row) return;
  const top = row.offsetTop - pane.scrollTop;
  if (top < 0 || top + row.offsetHeight > pane.clientHeight) {
    pane.scrollTop = row.offsetTop - pane.clientHeight / 2;
  }
}

/**
 * Every step's sentence is stacked in one box, so the height stays the same between steps.
 * @param {Recording} recording
 * @returns {Part}
 */
function sentencePart(recording) {
  const all = recording.steps.map(({ what, why, kind, tasks }) =>
    box(
      `sentence ${kind}`,
      box("what", ...prose(what, recording, tasks)),
      box("why", ...prose(why, recording, tasks)),
    ),
  );
  return {
    node: box("sentences", ...all),
    show: (at) => all.forEach((each, place) => each.classList.toggle("now", place === at)),
  };
}

/** @param {Recording} recording @returns {Part} */
function sourcePart(recording) {
  const { source, steps, words } = recording;
  const rows = source.map((text, place) => {
    const [markers, flag] = [span("markers"), span("flag")];
    const code = span("text", ...highlighted(text));
    code.style.setProperty("--hang", `${text.search(/\S|$/) + 4}ch`);
    return { markers, flag, row: box("line", markers, span("count", `${place + 1}`), code, flag) };
  });
  const missing = box("empty", words.no_source);
  const node = box("source", ...(rows.length ? rows.map(({ row }) => row) : [missing]));

  /** @param {Step} step @param {number} line */
  const tasksAt = (step, line) =>
    STATES.flatMap((state) => inState(step, state)).filter(({ lines }) => lines.includes(line));
  const crowds = steps.flatMap((step) =>
    step.tasks.map(({ lines }) => tasksAt(step, lines[0]).length),
  );
  node.style.setProperty("--markers", `${Math.min(MOST_MARKERS, Math.max(1, ...crowds))}`);

  /** @param {number} at */
  function show(at) {
    const step = steps[at];
    const running = step.tasks.find(({ state }) => state === "running")?.lines[0];
    rows.forEach(({ row, markers, flag }, place) => {
      const line = place + 1;
      const here = tasksAt(step, line).map(({ name, state, lines }) => {
        const marker = badge(recording, name, lines[0] === line ? state : "caller");
        marker.title = name;
        return marker;
      });
      if (here.length > MOST_MARKERS) {
        here.splice(MOST_MARKERS - 1, Infinity, span("more", `+${here.length - MOST_MARKERS + 1}`));
      }
      markers.replaceChildren(...here);
      row.classList.toggle("ran", step.ran.includes(line));
      row.classList.toggle("current", line === running);
      row.classList.toggle("blamed", line === step.blamed);
      say(flag, line === step.blamed ? `  ${words.here}` : "");
    });
    const focus = step.blamed ?? running ?? step.ran.at(-1);
    reveal(node, focus ? rows[focus - 1].row : null);
  }
  return { node, show };
}

/** @param {Recording} recording @returns {Part} */
function tasksPart(recording) {
  /** @param {Step} step */
  const height = (step) =>
    STATES.reduce((sum, state) => sum + (inState(step, state).length || 1), 0);
  const node = box("tasks");
  node.style.setProperty("--rows", `${Math.max(...recording.steps.map(height))}`);

  /** @param {Task} task @param {Step} step */
  function card({ name, state, note }, { tasks }) {
    const about = box("about", box("name", name), box("note", ...prose(note, recording, tasks)));
    about.title = `${name}: ${note.replaceAll("`", "")}`;
    return box("task", badge(recording, name, state), about);
  }

  /** @param {number} at */
  function show(at) {
    const { steps, words } = recording;
    const step = steps[at];
    const groups = STATES.map((state) => {
      const cards = inState(step, state).map((task) => card(task, step));
      const list = box("cards", ...(cards.length ? cards : [box("task empty", words.no_tasks)]));
      return box(`group ${state}`, box("label", words[state]), list);
    });
    node.replaceChildren(...groups);
    const changed = step.tasks.find(
      ({ name, state }) => state !== steps[at - 1]?.tasks.find((task) => task.name === name)?.state,
    );
    const told = (changed ?? inState(step, "running")[0])?.name;
    const name = [...node.querySelectorAll(".name")].find((each) => each.textContent === told);
    reveal(node, name?.closest(".task") ?? null);
  }
  return { node, show };
}

/** @param {Recording} recording @returns {Part} */
function outputPart({ steps, words }) {
  const printed = steps.map((step) =>
    step.printed ? step.printed.replace(/\n$/, "").split("\n") : [],
  );
  const pane = box("output");
  pane.style.setProperty("--rows", `${printed.flat().length || 1}`);

  /** @param {number} at */
  function show(at) {
    const rows = printed
      .slice(0, at + 1)
      .flatMap((lines, place) =>
        lines.map((text) => box(place === at ? "new" : "", span("when", steps[place].clock), text)),
      );
    pane.replaceChildren(...(rows.length ? rows : [box("empty", words.no_output)]));
    pane.scrollTop = pane.scrollHeight;
  }
  return { node: box("printed", box("label", words.printed), pane), show };
}

/** @param {Recording} recording @param {(to: (at: number) => number) => void} go @returns {Part} */
function controlsPart({ steps, words }, go) {
  const last = steps.length - 1;
  const back = button(words.back, words.back_name, () => go((at) => at - 1));
  const next = button(words.next, words.next_name, () => go((at) => at + 1));
  const scrubber = element("input", { type: "range", max: `${last}`, "aria-label": words.step });
  scrubber.addEventListener("input", () => go(() => scrubber.valueAsNumber));
  const [count, time] = [span("position"), span("time")];
  const position = (/** @type {number} */ at) =>
    fill(words.position, { step: at + 1, steps: last + 1 });
  count.style.minWidth = `${position(last).length}ch`;
  time.style.minWidth = `${Math.max(...steps.map(({ clock }) => clock.length))}ch`;
  const clock = box("clock", span("label", words.clock), time);

  /** @param {number} at */
  function show(at) {
    scrubber.value = `${at}`;
    // A button that is really disabled loses the focus, and the arrow keys with it.
    back.ariaDisabled = `${at === 0}`;
    next.ariaDisabled = `${at === last}`;
    say(count, position(at));
    say(time, steps[at].clock);
    clock.classList.toggle("moved", at > 0 && steps[at].clock !== steps[at - 1].clock);
  }
  return { node: box("controls", back, next, scrubber, count, clock), show };
}

/** @param {Recording} recording */
function legend({ words }) {
  return box(
    "legend",
    span("", span("badge named", "A"), words.key_task),
    span("", span("badge caller", "A"), words.key_caller),
    span("", span("swatch"), words.key_ran),
    span("keys", words.keys),
  );
}

/** @type {Record<string, (at: number) => number>} */
const KEYS = {
  ArrowLeft: (at) => at - 1,
  ArrowRight: (at) => at + 1,
  Home: () => 0,
  End: () => Infinity,
};

/** @type {import("@anywidget/types").Render<{recording: Recording}>} */
export function render({ model, el }) {
  const recording = model.get("recording");
  const makers = [controlsPart, sentencePart, sourcePart, tasksPart, outputPart];
  const parts = makers.map((make) => make(recording, go));
  const [controls, sentences, source, tasks, output] = parts.map(({ node }) => node);
  const spoken = element("div", { class: "spoken", role: "status" });
  const root = element(
    "div",
    {
      class: "pact-steps",
      tabindex: "0",
      role: "group",
      "aria-label": recording.words.title,
    },
    ...[controls, sentences, box("panes", source, tasks), output, legend(recording), spoken],
  );
  let current = 0;

  /** @param {(at: number) => number} to */
  function go(to) {
    current = Math.max(0, Math.min(recording.steps.length - 1, to(current)));
    for (const part of parts) part.show(current);
    const { what, why } = recording.steps[current];
    say(spoken, `${what} ${why}`.replaceAll("`", ""));
  }

  root.addEventListener("keydown", (event) => {
    if (!(event.key in KEYS) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    go(KEYS[event.key]);
  });
  ownThePlainKeys(root);
  el.append(root);
  go(() => 0);
}

export default { render };
