// Opening this page asks for help, so that a link in a notebook does it in one click.
import { ask, byId, words } from "./common.js";

/** @param {boolean} up */
async function setHand(up) {
  const button = byId("change");
  try {
    await ask("hand", up);
    byId("state").textContent = up ? words.hand_up : words.hand_down;
    button.textContent = up ? words.hand_lower : words.hand_title;
    button.onclick = () => setHand(!up);
    button.hidden = false;
  } catch (error) {
    byId("state").textContent = /** @type {Error} */ (error).message;
    setTimeout(setHand, 3000, up);
  }
}

setHand(true);
