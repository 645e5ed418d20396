// The keyboard, the pointer and the buttons.
import { button, element, say } from "./dom.js";
import { countUpTo } from "./scene.js";
import { xOf, yOf } from "./shapes.js";

/** @import { Frame } from "./shapes.js" */
/** @import { Viewer } from "./viewer.js" */

/** @param {HTMLElement} root @param {Viewer} viewer */
export function listenToKeys(root, viewer) {
  /** @type {Record<string, (shift: boolean) => void>} */
  const keys = {
    " ": () => viewer.toggle(),
    ArrowLeft: (shift) => (shift ? viewer.pan(-0.1) : viewer.step(-0.01)),
    ArrowRight: (shift) => (shift ? viewer.pan(0.1) : viewer.step(0.01)),
    ArrowUp: () => viewer.moveFocus(-1, 0),
    ArrowDown: () => viewer.moveFocus(1, 0),
    Home: () => viewer.step(-Infinity),
    End: () => viewer.seek(Infinity),
    n: () => viewer.moveFocus(0, 1),
    w: () => viewer.switchRows(),
    s: () => viewer.switchService(),
    "+": () => viewer.zoom(2),
    "=": () => viewer.zoom(2),
    "-": () => viewer.zoom(0.5),
    0: () => viewer.show(0, Infinity),
    Escape: () => root.blur(),
  };
  root.addEventListener("keydown", (event) => {
    const action = keys[event.key] ?? keys[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!viewer.picture.panels.length) return;
    event.preventDefault();
    event.stopPropagation();
    action(event.shiftKey);
  });
  root.addEventListener("blur", () => {
    viewer.focus = null;
    viewer.changed();
  });
}

/** @param {HTMLCanvasElement} canvas @param {Viewer} viewer @param {number} panel
 * @param {() => Frame | null} frameNow */
export function listenToPointer(canvas, viewer, panel, frameNow) {
  /** @param {Frame} frame @param {number} x */
  const timeAt = (frame, x) =>
    frame.from + ((x - frame.left) / frame.width) * (frame.to - frame.from);
  /** @type {number | null} */
  let dragged = null;

  /** @param {PointerEvent} event */
  function point(event) {
    const frame = frameNow();
    if (!frame) return;
    if (dragged !== null && event.buttons) {
      viewer.pan((dragged - event.clientX) / frame.width);
      dragged = event.clientX;
    }
    const time = timeAt(frame, event.offsetX);
    const call = callNear(viewer, panel, frame, event.offsetX, event.offsetY);
    viewer.pointer = time >= viewer.from && time <= viewer.to ? time : null;
    viewer.focus = call === null ? null : { panel, call };
    viewer.changed();
  }
  canvas.addEventListener("pointermove", point);
  canvas.addEventListener("pointerdown", (event) => {
    dragged = event.clientX;
    canvas.setPointerCapture(event.pointerId);
    point(event);
  });
  canvas.addEventListener("pointerup", () => (dragged = null));
  canvas.addEventListener("pointerleave", (event) => {
    if (event.pointerType === "touch") return; // keep the tooltip after the finger lifts
    viewer.pointer = viewer.focus = null;
    viewer.changed();
  });
  canvas.addEventListener("dblclick", (event) => {
    const frame = frameNow();
    if (frame) viewer.zoom(3, timeAt(frame, event.offsetX));
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      const frame = frameNow();
      if (!frame || !(event.ctrlKey || event.metaKey)) return; // a plain wheel scrolls the page
      event.preventDefault();
      const turn = Math.max(-50, Math.min(event.deltaY, 50));
      viewer.zoom(Math.exp(-turn / 120), timeAt(frame, event.offsetX));
    },
    { passive: false },
  );
}

/** @param {Viewer} viewer @param {number} panel @param {Frame} frame @param {number} x @param {number} y */
function callNear(viewer, panel, frame, x, y) {
  const { calls } = viewer.picture.panels[panel];
  const rows = calls[viewer.by];
  const half = frame.height / (frame.last - frame.first) / 2;
  let [nearest, least] = [/** @type {number | null} */ (null), 8];
  for (let call = countUpTo(calls.start, viewer.now) - 1; call >= 0; call--) {
    const down = Math.abs(yOf(frame, rows[call]) - y) - half;
    if (down >= least) continue;
    const [from, to] = [
      xOf(frame, calls.start[call]),
      xOf(frame, Math.min(calls.end[call], viewer.now)),
    ];
    const distance = Math.max(down, 0) + Math.max(from - x, x - to, 0);
    if (distance < least) [nearest, least] = [call, distance];
  }
  return nearest;
}

/** The row of buttons, and a function that updates the buttons.
 * @param {Viewer} viewer @param {Record<string, string>} words
 * @returns {[HTMLElement, () => void]} */
export function toolbar(viewer, words) {
  const play = button("", words.play_name, () => viewer.toggle());
  const stop = button(words.stop, words.stop_name, () => {
    viewer.seek(Infinity);
    viewer.show(0, Infinity);
  });
  const scrubber = element("input", { type: "range", max: "1000", "aria-label": words.replay });
  scrubber.addEventListener("input", () => {
    viewer.playing = false;
    viewer.seek((scrubber.valueAsNumber / 1000) * viewer.end);
  });
  const rows = button("", words.rows_name, () => viewer.switchRows());
  const service = button(words.service, words.service_name, () => viewer.switchService());
  const fit = button(words.fit, words.fit_name, () => viewer.show(0, Infinity));
  const full = button(words.full_screen, words.full_screen, () => {
    const whole = bar.closest(".pact-screen") ?? bar.closest(".pact-live");
    if (document.fullscreenElement) document.exitFullscreen();
    else whole?.requestFullscreen();
  });
  const controls = button(words.controls, words.controls, () =>
    bar.closest(".pact-console")?.toggleAttribute("data-controls"),
  );
  controls.classList.add("pact-controls");
  const help = element("p", { class: "pact-help", hidden: "" }, words.help);
  const bar = element(
    "div",
    { class: "pact-toolbar" },
    ...[play, stop, scrubber, service, rows],
    button("−", words.zoom_out, () => viewer.zoom(0.5)),
    button("+", words.zoom_in, () => viewer.zoom(2)),
    ...[fit, controls, full],
    button("?", words.keys, () => (help.hidden = !help.hidden)),
    help,
  );
  play.classList.add("pact-play");
  return [
    bar,
    () => {
      say(play, viewer.playing ? words.pause : words.play);
      say(rows, viewer.by === "task" ? words.by_task : words.by_worker);
      scrubber.valueAsNumber = Math.min(1, viewer.now / viewer.end || 0) * 1000;
      stop.disabled = viewer.now === Infinity && !viewer.zoomed;
      service.hidden = !viewer.hasService;
      service.setAttribute("aria-pressed", String(viewer.showsService));
      fit.disabled = !viewer.zoomed;
    },
  ];
}
