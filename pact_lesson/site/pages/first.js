// The first page's sliders. Each of their positions has a run that was made by the build.
import { render } from "../../views/js/live.js";
import { startAll } from "../../views/js/plain.js";

const [firstModel] = startAll("live", render);
const sliders = [...document.querySelectorAll("input")].filter((each) => each.closest("#sliders"));

function showTheirRun() {
  let place = 0;
  for (const { value, min, max, step, nextElementSibling: readout } of sliders) {
    const steps = (/** @type {string} */ to) => Math.round((+to - +min) / +step);
    place = place * (steps(max) + 1) + steps(value);
    if (readout) readout.textContent = value;
  }
  firstModel.set("scene", firstModel.get("scenes")[place]);
}

for (const slider of sliders) slider.addEventListener("input", showTheirRun);
showTheirRun();
