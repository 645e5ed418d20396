// A voter's page. It shows the question that is open, and needs only the room's code.
import { element, say } from "../../views/js/dom.js";
import { ask, byId, ownSecret, words } from "./common.js";

// This browser's random name, so that it has one vote. It is used for nothing else.
const voter = (localStorage.pactVoter ??= crypto.getRandomValues(new Uint32Array(3)).join("-"));
let code = ownSecret;
/** The id of the vote that is shown. @type {string | null} */
let shown = null;

/** @param {unknown} error */
function complain(error) {
  const { message, cause } = /** @type {Error} */ (error);
  say(byId("state"), message);
  if (cause === 403) code = null;
  shown = null; // so that the next answer from the room replaces the complaint
}

/** @param {{id: string, text?: string, choices?: string[]}} vote */
function show({ id, text = "", choices = [] }) {
  const [votedIn, chosen] = JSON.parse(localStorage.pactChoice ?? "[]");
  const buttons = choices.map((label, choice) => {
    const isChosen = String(votedIn === id && chosen === choice);
    const button = element("button", { "aria-pressed": isChosen }, label);
    button.onclick = () =>
      ask("ballot", { id, voter, choice }, code).then(() => {
        localStorage.pactChoice = JSON.stringify([id, choice]);
        show({ id, text, choices });
        byId("choices").children[choice].focus();
      }, complain);
    return button;
  });
  byId("choices").replaceChildren(...buttons);
  say(byId("text"), text);
  say(byId("state"), !id ? words.no_vote : votedIn === id ? words.counted : words.choose);
  shown = id;
}

async function look() {
  if (code) {
    const vote = await ask("ballot", undefined, code).then((reply) => reply.json(), complain);
    if (vote && vote.id !== shown) show(vote);
  }
  byId("enter").hidden = Boolean(code);
}

byId("enter").addEventListener("submit", (/** @type {Event} */ event) => {
  event.preventDefault();
  sessionStorage.setItem(location.pathname, (code = byId("code").value.trim()));
  look();
});
for (;;) {
  await look();
  await new Promise((resolve) => setTimeout(resolve, 1500));
}
