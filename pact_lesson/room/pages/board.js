// The instructor's board. It keeps asking the room for its tables, and shows them as text.
import { button, element, say } from "../../views/js/dom.js";
import live from "../../views/js/live.js";
import { ask, byId, words } from "./common.js";

/** The part of a widget's model that the live view uses. */
const model = {
  values: /** @type {Record<string, unknown>} */ ({ by: "worker" }),
  listeners: /** @type {Record<string, () => void>} */ ({}),
  get: (/** @type {string} */ name) => model.values[name],
  on: (/** @type {string} */ event, /** @type {() => void} */ f) => (model.listeners[event] = f),
  set() {},
  save_changes() {},
};
let shown = "";
/** @type {any} */
let stopDrawing = () => {};
const otherTabs = new BroadcastChannel("pact-board");

/** JSON has no bytes. @param {string} _ @param {any} part */
function withBytes(_, part) {
  if (typeof part?.base64 !== "string") return part;
  const text = atob(part.base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new DataView(bytes.buffer);
}

/** @param {string} id @param {string[][]} table @param {(string | null)[]} hands */
function fill(id, table, hands = []) {
  const node = byId(id);
  // An unchanged table is left alone, or its buttons would lose the focus.
  if (node.dataset.shown === (node.dataset.shown = JSON.stringify(table))) return;
  const rows = table.map((cells, at) => {
    const row = element("tr", {}, ...cells.map((text) => element(at ? "td" : "th", {}, text)));
    const hand = hands[at - 1];
    const lower = () => showingTrouble(() => ask("hand", false, hand ?? ""));
    if (hand) row.lastElementChild?.append(" ", button(words.helped, words.helped, lower));
    return row;
  });
  node.replaceChildren(...rows);
  node.hidden = table.length < 2;
}

async function update() {
  if (!model.values.theme_payload) {
    const about = await (await ask("board/about")).json();
    model.values.theme_payload = about.theme_payload;
    say(byId("join"), about.join);
    Object.assign(byId("qr"), { src: about.qr, alt: words.qr });
  }
  const part = byId("class").hidden ? "game" : "class";
  const query = new URLSearchParams({ names: byId("names").checked, shown });
  const state = JSON.parse(await (await ask(`board/${part}?${query}`)).text(), withBytes);
  if (query.get("names") !== String(byId("names").checked)) return; // names must not come back
  if (part === "class") {
    for (const id of ["headline", "commonest"]) say(byId(id), state[id]);
    fill("lessons", state.lessons);
    return fill("people", state.people, state.hands);
  }
  say(byId("status"), state.status);
  fill("rounds", state.rounds);
  for (const each of byId("start").querySelectorAll("button")) each.disabled = state.playing;
  if (!state.scene) return;
  [model.values.scene, shown] = [state.scene, state.picture];
  if (model.listeners["change:scene"]) model.listeners["change:scene"]();
  else stopDrawing = live.render(/** @type {any} */ ({ model, el: byId("picture") }));
}

/** Remove everything that may hold a name, without asking the room, which may be away. */
function hideNames() {
  byId("names").checked = false;
  fill("people", []);
  stopDrawing();
  byId("picture").replaceChildren();
  [model.listeners, shown] = [{}, ""];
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
  if (name === "part") for (const id of ["class", "game"]) byId(id).hidden = id !== value;
  showingTrouble(update);
});
byId("start").addEventListener("submit", (/** @type {any} */ event) => {
  event.preventDefault();
  const [classmates, seconds] = ["classmates", "seconds"].map((id) => byId(id).valueAsNumber);
  showingTrouble(() => ask("board/game", { style: event.submitter.value, classmates, seconds }));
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
