// In full screen, the arrow keys and a presenter's clicker go through the console's scenes.

/** @import { Viewer } from "./viewer.js" */

/** A clicker sends Page Up and Page Down. @type {Record<string, number>} */
const MOVES = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };

/** Going forward first plays a hidden ending, then skips to it, and then opens the next scene.
 * @param {HTMLElement} el @param {Viewer} viewer @param {(move: number) => void} go
 * @param {{signal: AbortSignal}} removed */
export function joinTheTalk(el, viewer, go, { signal }) {
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const move = MOVES[event.key];
    if (!move || event.shiftKey || !el.closest(".pact-console:fullscreen")) return;
    event.preventDefault();
    event.stopPropagation(); // or a slider that was just dragged would move too
    if (move < 0 || viewer.now === Infinity || el.matches(".pact-is-slide")) go(move);
    else if (viewer.playing) viewer.seek(Infinity);
    else viewer.toggle();
  }
  window.addEventListener("keydown", onKey, { capture: true, signal });
}
