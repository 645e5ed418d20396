// A copy of the functions in views/model/rules.py, so the browser can zoom without Python.
// Python sends the numbers, and tests/views/test_painters.py checks that the two agree.
import { number } from "./words.js";

/** @typedef {Record<"lead" | "spare" | "roomy" | "labelled_row" | "time_tick" | "value_tick" |
 *    "most_ticks" | "thousands" | "tallest_row" | "mark" | "small_mark" | "crowded_marks" |
 *    "shortest_wait" | "window_opacity" | "key_opacity", number> & {tick_steps: number[]}} Rules */

/** @param {Rules} rules @param {number} low @param {number} high @param {number} most */
export function ticks(rules, low, high, most, least = 0) {
  const rough = Math.max((high - low) / Math.max(most, 1.5), least);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * (rules.tick_steps.find((times) => times * unit >= rough) ?? 10);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, at) => (first + at) * step + 0);
}

/** @param {Rules} rules @param {number} low @param {number} high @param {number} height
 * @param {number} rows @returns {[number[], boolean]} */
export function uprightTicks(rules, low, high, height, rows) {
  const every = rows > 0 && height / (high - low) >= rules.labelled_row;
  const most = every ? high - low + 1 : Math.min(rules.most_ticks, height / rules.value_tick);
  const found = ticks(rules, low, high, most, rows || high - low >= 2 ? 1 : 0);
  return [found.filter((value) => value >= 0 && value < (rows || Infinity)), every];
}

/** @param {Rules} rules @param {number} value @param {number} span */
export const tickLabel = (rules, value, span) =>
  value >= 1000 && span > rules.thousands ? `${number(value / 1000)}k` : number(value);

/** @param {Rules} rules @param {number} pitch @param {string} style */
export function markSizes(rules, pitch, style) {
  const radius = pitch > 1 ? rules.mark : rules.small_mark;
  const crowded = pitch < 2 * radius && style !== "arrives";
  return [radius, radius * (crowded ? rules.crowded_marks : 1)];
}
