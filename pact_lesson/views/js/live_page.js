import { render } from "./live.js";
import { startAll } from "./plain.js";

startAll("live", render);
