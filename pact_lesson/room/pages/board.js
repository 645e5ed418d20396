// The instructor's board. It keeps asking the room for its tables, and shows them as text.
import { button, element, say } from "../../views/js/dom.js";
import { render } from "../../views/js/live.js";
import { plainModel, withBytes } from "../../views/js/plain.js";
import { ask, byId, words } from "./common.js";

const PARTS = ["class", "game", "vote"];
/** What the live view reads. @type {Record<string, unknown>} */
const values = { by: "worker" };
/** Null while no live view is on the page. @type {any} */
let model = null;
let shown = "";
/** @type {any} */
let stopDrawing = () => {};
const otherTabs = new BroadcastChannel("pact-board");

/** An unchanged part is left alone, or its buttons would lose the focus.
 * @param {string} id @param {unknown} contents @param {() => Node[]} children */
function show(id, contents, children) {
  const node = byId(id);
  if (node.dataset.shown !== (node.dataset.shown = JSON.stringify(contents)))
    node.replaceChildren(...children());
}

/** @param {string} id @param {string[][]} table
 * @param {(row: number) => HTMLElement[]} buttons for the end of each row, under the headings */
function fill(id, table, buttons = () => []) {
  show(id, table, () =>
    table.map((cells, at) => {
      const row = element("tr", {}, ...cells.map((text) => element(at ? "td" : "th", {}, text)));
      if (at) row.lastElementChild?.append(...buttons(at - 1));
      return row;
    }),
  );
  byId(id).hidden = table.length < 2;
}

/** Each row has a label, and a bar for each of its counts.
 * @param {string} id @param {[string, ...number[]][]} rows */
function drawBars(id, rows) {
  const most = Math.max(1, ...rows.flatMap(([, ...counts]) => counts));
  const bar = (/** @type {number} */ count) =>
    element("div", { class: "bar", style: `--share: ${count / most}` }, String(count));
  show(id, rows, () =>
    rows.map(([label, ...counts]) =>
      element("div", {}, element("span", {}, label), element("div", {}, ...counts.map(bar))),
    ),
  );
}

/** @param {any} state */
function showTheClass({ headline, commonest, lessons, people, hands, numbers }) {
  say(byId("headline"), headline);
  say(byId("commonest"), commonest);
  fill("lessons", lessons);
  fill("people", people, (row) => {
    const lower = () => showingTrouble(() => ask("hand", false, hands[row]));
    const remove = () =>
      confirm(`${people[row + 1][0]}: ${words.confirm_remove}`) &&
      showingTrouble(() => ask("board/class", { remove: numbers[row] }));
    const helped = hands[row] ? [button(words.helped, words.helped, lower)] : [];
    return [...helped, button(words.remove, words.remove, remove)];
  });
}

/** @param {any} state */
function showTheGame(state) {
  say(byId("status"), state.status);
  fill("rounds", state.rounds);
  for (const each of byId("start").querySelectorAll("button")) each.disabled = state.playing;
  drawBars("shares", state.shares ?? []);
  byId("picture").hidden = !state.has_timeline;
  if (!state.scene) return;
  shown = state.picture;
  if (model) return model.set("scene", state.scene);
  model = plainModel({ ...values, scene: state.scene });
  stopDrawing = render(/** @type {any} */ ({ model, el: byId("picture") }));
}

/** @param {{is_open: boolean, text: string, choices: string[], counts: number[][], status: string}} state */
function showTheVote({ is_open: isOpen, text, choices, counts, status }) {
  say(byId("text"), text);
  say(byId("votes"), status);
  drawBars(
    "counts",
    choices.map((label, at) => [label, ...counts.map((vote) => vote[at])]),
  );
  [byId("open").disabled, byId("close").disabled] = [isOpen, !isOpen];
}

async function update() {
  if (!values.theme_payload) {
    const about = await (await ask("board/about")).json();
    values.theme_payload = about.theme_payload;
    say(byId("join"), about.join);
    say(byId("vote-at"), about.vote);
    Object.assign(byId("qr"), { src: about.qr, alt: words.qr });
    Object.assign(byId("vote-qr"), { src: about.vote_qr, alt: words.qr });
    const titles = /** @type {string[]} */ (about.questions);
    byId("questions").replaceChildren(...titles.map((title) => new Option(title)));
  }
  const at = PARTS.findIndex((part) => !byId(part).hidden);
  const query = new URLSearchParams({ names: byId("names").checked, shown });
  const state = JSON.parse(await (await ask(`board/${PARTS[at]}?${query}`)).text(), withBytes);
  if (query.get("names") !== String(byId("names").checked)) return; // names must not come back
  [showTheClass, showTheGame, showTheVote][at](state);
}

/** Remove everything that may hold a name, without asking the room, which may be away. */
function hideNames() {
  byId("names").checked = false;
  fill("people", []);
  drawBars("shares", []);
  stopDrawing();
  byId("picture").replaceChildren();
  [model, shown] = [null, ""];
}

/** @param {() => Promise<unknown>} action */
async function showingTrouble(action) {
  try {
    await action();
    say(byId("trouble"), "");
  } catch (error) {
    say(byId("trouble"), /** @type {Error} */ (error).message);
  }
}

otherTabs.addEventListener("message", hideNames);
byId("names").addEventListener("change", () => {
  if (byId("names").checked) return;
  hideNames();
  otherTabs.postMessage("hide the names");
});
document.querySelector("nav")?.addEventListener("change", ({ target }) => {
  const { name, value } = /** @type {HTMLInputElement} */ (target);
  if (name === "part") for (const id of PARTS) byId(id).hidden = id !== value;
  showingTrouble(update);
});
byId("start").addEventListener("submit", (/** @type {any} */ event) => {
  event.preventDefault();
  const [classmates, seconds] = ["classmates", "seconds"].map((id) => byId(id).valueAsNumber);
  showingTrouble(() => ask("board/game", { style: event.submitter.value, classmates, seconds }));
});
byId("asking").addEventListener("submit", (/** @type {any} */ event) => {
  event.preventDefault();
  const wish = event.submitter.id === "open" ? byId("questions").selectedIndex : "close";
  showingTrouble(() => ask("board/vote", wish).then(update));
});
byId("csv").addEventListener("click", () =>
  showingTrouble(async () => {
    const href = URL.createObjectURL(await (await ask("board/csv")).blob());
    element("a", { href, download: "room.csv" }).click();
  }),
);

for (;;) {
  await showingTrouble(update);
  await new Promise((resolve) => setTimeout(resolve, 700));
}
