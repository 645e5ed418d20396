import { startAll } from "../../views/js/plain.js";
import { render } from "./steps.js";

startAll("steps", render);
