// The live view: it paints the scene that Python sends, and asks the kernel for nothing.
import { element, nameSliders, ownThePlainKeys, say } from "./dom.js";
import { listenToKeys, listenToPointer, toolbar } from "./input.js";
import { boxOf, hasDots, paintPanel } from "./paint.js";
import { describe, unpack, wordsAt } from "./scene.js";
import { paintService } from "./service.js";
import { colourOf, fillOf, stamp, stroke, tint } from "./shapes.js";
import { joinTheTalk } from "./talk.js";
import { Viewer } from "./viewer.js";
import { fill } from "./words.js";

/** @import { ThemePayload, Panel, Scene } from "./scene.js" */
/** @import { Frame, Pen, Theme } from "./shapes.js" */

/** The canvas's pen, cleared, at the screen's density. @param {HTMLCanvasElement} canvas
 * @param {number} width @param {number} height */
function penOf(canvas, width, height) {
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down)
    [canvas.width, canvas.height] = [across, down];
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return pen;
}

/** @param {HTMLElement} root @param {ThemePayload} payload @returns {Theme} */
function themeOf(root, payload) {
  const { color, fontSize, fontFamily } = getComputedStyle(root);
  const [red, green, blue] = (color.match(/[\d.]+/g) ?? []).map(Number);
  const dark = red + green + blue > 384; // light letters mean a dark page, whoever set the theme
  const page = payload.pages[dark ? "dark" : "light"];
  return { ...payload, ...page, dark, size: parseFloat(fontSize), font: fontFamily };
}

/** The legend's sample of a style. @param {Theme} theme @param {string} name @param {boolean} on */
function key(theme, name, on) {
  const [canvas, { size }] = [element("canvas"), theme];
  const [pen, { shape, mark, label }] = [penOf(canvas, 1.6 * size, size), theme.styles[name]];
  pen.fillStyle =
    name === "window" ? tint(theme, theme.rules.key_opacity) : fillOf(pen, theme, name);
  if (shape in theme.dashes)
    stroke(pen, theme, name, [
      [0, size / 2],
      [2 * size, size / 2],
    ]);
  else if (shape !== "mark") pen.fillRect(0, 0.15 * size, 1.6 * size, 0.7 * size);
  if (mark) stamp(pen, theme, name, [[0.8 * size, size / 2]], 0.28 * size);
  return element("span", on ? {} : { style: "visibility: hidden" }, canvas, label);
}

class PanelView {
  headline = element("div", { class: "pact-headline" });
  name = element("div", { class: "pact-name" });
  tallies = element("div", { class: "pact-tallies" });
  code = element("pre", { class: "pact-strategy" });
  service = element("canvas", { class: "pact-service" });
  canvas = element("canvas");
  tip = element("div", { class: "pact-tip" });
  plot = element("div", { class: "pact-plot" }, this.canvas, this.tip);
  why = element("div", { class: "pact-why" });
  root = element(
    "div",
    { class: "pact-panel" },
    this.name,
    this.code,
    this.headline,
    this.tallies,
    this.service,
    this.plot,
    this.why,
  );
  /** @type {Frame | null} */
  frame = null;

  /** @param {Viewer} viewer @param {number} place */
  constructor(viewer, place) {
    this.viewer = viewer;
    this.place = place;
    listenToPointer(this.canvas, viewer, place, () => this.frame);
  }

  /** @param {Panel} panel @param {Theme} theme */
  head(panel, theme) {
    const { now } = this.viewer;
    const time = `${Math.max(now, 0).toFixed(this.viewer.end < 10 ? 2 : 1)} s`;
    // Where the service is drawn, the count must not run ahead of the dots.
    const service = this.viewer.showsService ? panel.service : null;
    const done = wordsAt({ ...panel.score, n: service?.done ?? panel.score.n }, now);
    const score = fill(theme.words.score, { time, score: done });
    this.plot.dataset.veil = theme.words.veil;
    say(this.name, panel.name);
    say(this.headline, now < panel.end ? score : panel.headline);
    // A replay hides the refusal's sentence but keeps its room, so the charts keep their size.
    const { refusal } = panel;
    say(this.why, refusal?.why ?? "");
    this.why.style.color = colourOf(theme, refusal?.style ?? "window");
    this.why.style.visibility = refusal && refusal.answered <= now ? "" : "hidden";
    const said = [
      ...panel.tallies.map((words) => ({ text: wordsAt(words, now), style: words.style })),
      ...(now < panel.end ? [] : panel.remarks).map((text) => ({ text, style: "" })),
    ].filter(({ text, style }) => text && !(service && style === "open")); // the dots show those
    while (this.tallies.children.length < said.length) this.tallies.append(element("span"));
    [.../** @type {HTMLCollectionOf<HTMLElement>} */ (this.tallies.children)].forEach(
      (span, at) => {
        say(span, said[at]?.text ?? "");
        span.dataset.style = said[at]?.style ?? "";
        span.style.borderColor = said[at]?.style ? colourOf(theme, said[at].style) : theme.faint;
      },
    );
  }

  /** @param {Panel} panel @param {Theme} theme @returns {boolean} whether it shows the window */
  paint(panel, theme) {
    const { viewer, tip } = this;
    this.service.hidden = !viewer.showsService;
    const { clientWidth: width, clientHeight: height } = this.plot;
    const call = viewer.focus?.panel === this.place ? viewer.focus.call : null;
    // The window follows the call in focus, the cursor or the pointer, or rests at a refusal.
    const free = call === null && viewer.now === Infinity && viewer.pointer === null;
    const { band } = panel;
    const resting = band && viewer.to - viewer.from <= band.rest_span ? band.rest : null;
    const arrived = panel.calls.arrived[call ?? -1];
    const cursor = viewer.now === Infinity ? viewer.pointer : viewer.now < 0 ? null : viewer.now;
    const moment = arrived <= viewer.now ? arrived : free ? resting : cursor;
    if (viewer.showsService) this.paintTheService(panel, theme, cursor ?? viewer.now, moment);
    const pen = penOf(this.canvas, width, height);
    const frame = (this.frame = paintPanel(pen, theme, panel, viewer, {
      width,
      height,
      moment,
      call,
    }));

    tip.hidden = call === null;
    if (call !== null) {
      say(tip, describe(theme, panel, call, viewer.now).join("\n"));
      const [x, y, wide, tall] = boxOf(panel, call, frame, viewer, theme);
      const after = x + wide + 14;
      const left = after + tip.offsetWidth < width ? after : x - 14 - tip.offsetWidth;
      tip.style.left = `${Math.max(0, left)}px`;
      tip.style.top = `${Math.min(y + tall + 8, height - tip.offsetHeight)}px`;
    }
    return band !== null && moment !== null;
  }

  /** @param {Panel} panel @param {Theme} theme @param {number} now @param {number | null} moment */
  paintTheService(panel, theme, now, moment) {
    const { clientWidth: width, clientHeight: height } = this.service;
    const pen = penOf(this.service, width, height);
    const whole = { left: theme.size / 2, top: 0, width: width - 1.5 * theme.size, height };
    if (panel.service) paintService(pen, theme, panel, panel.service, now, moment, whole);
  }
}

/** @type {import("@anywidget/types").Render<{theme_payload: ThemePayload, scene: object, by: "task" | "worker",
 *   full_screen: boolean, service: boolean}>} */
export function render({ model, el }) {
  const payload = unpack(model.get("theme_payload"));
  const viewer = new Viewer(soon);
  const [bar, updateToolbar] = toolbar(viewer, payload.words);
  const text = element("pre", { class: "pact-text" });
  const stage = element("div", {
    class: "pact-stage",
    tabindex: "0",
    "aria-description": payload.words.help,
  });
  const legend = element("div", { class: "pact-legend" });
  const voice = element("div", { class: "pact-voice", "aria-live": "polite" });
  el.classList.add("pact-live");
  ownThePlainKeys(el);
  const question = element("div", { class: "pact-question" });
  const facts = element("div", { class: "pact-facts" });
  const slide = element("ul", { class: "pact-slide" });
  el.append(question, facts, slide, text, stage, legend, bar, voice);
  listenToKeys(stage, viewer);

  /** @type {Scene} */
  let scene;
  /** @type {PanelView[]} */
  const views = [];
  let [request, lastFrame, keyed] = [0, 0, ""];

  function soon() {
    request ||= requestAnimationFrame((time) => {
      // A background tab gets no frames. Cap the step, so the replay doesn't jump on return.
      if (viewer.playing) viewer.advance(Math.min(time - lastFrame, 100) / 1000);
      [request, lastFrame] = [0, time];
      paint();
      if (viewer.playing) soon();
    });
  }

  function paint() {
    const { panels, legend: legends } = viewer.picture;
    if (!scene.picture || !stage.clientWidth) return;
    el.classList.toggle("pact-with-service", viewer.showsService);
    const theme = themeOf(stage, payload);
    views.forEach((view, at) => view.head(panels[at], theme));
    const banded = views.map((view, at) => view.paint(panels[at], theme)).includes(true);
    const replaying = viewer.now !== Infinity;
    const dots = views.some(
      ({ frame }, at) => frame && hasDots(panels[at].above[viewer.by][0], frame, theme),
    );
    // Every entry keeps its place, or the buttons below would move during a replay.
    const shown = Object.entries(legends[viewer.by]).map(([name, from]) => ({
      name,
      on: from <= viewer.now && (dots || name !== "arrives"),
    }));
    if (panels.some((panel) => panel.band)) shown.push({ name: "window", on: banded });
    shown.push({ name: "open", on: replaying && viewer.now >= 0 });
    if (keyed !== (keyed = JSON.stringify([shown, theme.dark, theme.size, devicePixelRatio]))) {
      legend.replaceChildren(...shown.map(({ name, on }) => key(theme, name, on)));
    }
    updateToolbar();
    text.style.visibility = replaying ? "hidden" : "";
    el.classList.toggle("pact-veiled", viewer.veiled && viewer.now < 0);
    const { focus } = viewer;
    say(
      voice,
      focus && !viewer.playing
        ? describe(payload, panels[focus.panel], focus.call, viewer.now).join(". ")
        : "",
    );
    const label = viewer.veiled ? payload.words.veiled : scene.summary;
    if (stage.getAttribute("aria-label") !== label) stage.setAttribute("aria-label", label);
    stage.setAttribute("role", "img");
  }

  function open() {
    const before = scene;
    scene = unpack(model.get("scene"));
    const panels = scene.picture?.panels ?? [];
    while (views.length > panels.length) views.pop()?.root.remove();
    while (views.length < panels.length) {
      views.push(new PanelView(viewer, views.length));
      stage.append(views[views.length - 1].root);
    }
    const charts = Math.max(0, ...panels.map((panel) => panel.below.length));
    el.style.setProperty("--charts", String(charts));
    el.dataset.panels = String(Math.min(panels.length, 3));
    say(text, scene.picture ? (scene.table ?? "") : scene.summary);
    say(question, scene.question ?? "");
    say(facts, scene.facts ?? "");
    views.forEach((view, at) => say(view.code, scene.code?.[at] ?? ""));
    slide.replaceChildren(...(scene.slide ?? []).map((line) => element("li", {}, line)));
    el.classList.toggle("pact-is-slide", Boolean(scene.slide));
    text.style.visibility = "";
    if (before?.veil !== scene.veil) viewer.veiled = Boolean(scene.veil);
    // A zoom lasts while sliders move, but would hide the point of another subject.
    if (before?.subject !== scene.subject) [viewer.zoomed, viewer.by] = [false, model.get("by")];
    viewer.open(scene.picture ?? { ...viewer.picture, panels });
    paint();
  }

  // The observer first fires when the view has reached the page, with its controls beside it.
  const resizing = new ResizeObserver(() => (nameSliders(el.parentElement), soon()));
  resizing.observe(stage);
  const theming = new MutationObserver(soon); // JupyterLab names each new theme on the body
  theming.observe(document.body, { attributes: true });
  model.on("change:scene", open);
  model.on("change:by", () => ((viewer.by = model.get("by")), soon()));
  model.on("change:service", () => ((viewer.wantsService = model.get("service")), soon()));
  model.on("msg:custom", (preset) => model.send(preset)); // views/console.py waits for the echo
  /** After a preset, the keys belong to the picture. @param {MouseEvent} event */
  function takeTheKeys({ target }) {
    const pressed = target instanceof Element && target.closest(".pact-presets button");
    if (pressed && pressed.closest(".pact-console")?.contains(el))
      stage.focus({ preventScroll: true });
  }
  const removed = new AbortController();
  document.addEventListener("click", takeTheKeys, removed);
  function tellTheSize() {
    model.set("full_screen", Boolean(document.fullscreenElement?.contains(el)));
    model.save_changes();
  }
  document.addEventListener("fullscreenchange", tellTheSize, removed);
  joinTheTalk(el, viewer, (move) => model.send({ move }), removed);
  [viewer.by, viewer.wantsService] = [model.get("by"), model.get("service")];
  open();
  return () => {
    resizing.disconnect();
    theming.disconnect();
    removed.abort();
    cancelAnimationFrame(request);
  };
}

export default { render };
