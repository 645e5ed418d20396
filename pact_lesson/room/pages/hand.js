// Following a notebook's link to this page asks for help, in one click. A reload doesn't.
import { ask, byId, cameByLink, words } from "./common.js";

/** What the room has not yet been told. @type {boolean | null} */
let wish = cameByLink || null;

async function showTheHand() {
  const [button, told] = [byId("change"), wish];
  try {
    const { is_up: isUp } = await (await ask("hand", told)).json();
    if (wish === told) wish = null;
    byId("state").textContent = isUp ? words.hand_up : words.hand_down;
    button.textContent = isUp ? words.hand_lower : words.hand_title;
    button.onclick = () => ((wish = !isUp), showTheHand());
    button.hidden = false;
  } catch (error) {
    byId("state").textContent = /** @type {Error} */ (error).message;
  }
}

for (;;) {
  await showTheHand();
  await new Promise((resolve) => setTimeout(resolve, 2000));
}
