// What Python sends, which views/model/parts.py describes, and its values at a given time.
import { fill, inARow } from "./words.js";

/** @import { Rules } from "./rules.js" */
/** @import { Template } from "./words.js" */
/** @typedef {{time: Float64Array, value: Float64Array}} Series */
/** @typedef {{text: Template, n: Series, always: boolean, style: string}} Words */
/** @typedef {{style: string, row: Float64Array, start: Float64Array, end: Float64Array,
 *    call: Float64Array | null, known: number}} Bars */
/** @typedef {{style: string, row: Float64Array, time: Float64Array}} Marks */
/** @typedef {{style: string, series: Series, over: Series | null}} Curve */
/** @typedef {{label: string, weight: number, rows: number, top: number, row_names: string[],
 *    arrivals_span: number, bars: Bars[], marks: Marks[], curves: Curve[], limit: number | null,
 *    final_caption: boolean, caption: Words[], note: string,
 *    banded: boolean}} Chart */
/** @typedef {{width: number | null, since: Series, count: Words, rest: number | null,
 *    rest_span: number}} Band */
/** @typedef {{why: string, style: string, arrived: number | null, answered: number}} Refusal */
/** @typedef {Record<"task" | "start" | "end" | "status" | "attempt" | "worker" | "ready" |
 *    "arrived" | "done" | "nth" | "since" | "note", Float64Array> & {notes: string[]}} Calls */
/** @typedef {{tasks: number, rule: string, places: number, place: Float64Array,
 *    taken: Float64Array, freed: Float64Array, drains: boolean, journey: number,
 *    done: Series, loses_only_refusals: boolean}} Service */
/** @typedef {"task" | "worker"} By */
/** @typedef {{name: string, headline: string, score: Words, tallies: Words[], end: number,
 *    remarks: string[], stopped: number | null, above: Record<By, Chart[]>, below: Chart[],
 *    calls: Calls, statuses: string[], anyway: string, band: Band | null,
 *    labels: string[], refusal: Refusal | null, service: Service | null}} Panel */
/** @typedef {{panels: Panel[], until: number, legend: Record<By, Record<string, number>>}} Picture */
/** @typedef {{label: string, light: string, dark: string, shape: string, height: number,
 *    mark: string, solid: boolean}} Style */
/** @typedef {{ink: string, faint: string, paper: string}} Page */
/** @typedef {{styles: Record<string, Style>, pages: Record<"light" | "dark", Page>, rules: Rules,
 *    dashes: Record<string, number[]>, words: Record<string, string>}} ThemePayload */
/** @typedef {{picture?: Picture, summary: string, table?: string, veil?: number,
 *    subject?: string, question?: string, facts?: string, code?: string[], slide?: string[]}} Scene */

/** Arrays come as bytes. @param {any} part @returns {any} */
export function unpack(part) {
  if (part instanceof DataView) {
    return new Float64Array(part.buffer.slice(part.byteOffset, part.byteOffset + part.byteLength));
  }
  if (Array.isArray(part)) return part.map(unpack);
  if (part === null || typeof part !== "object") return part;
  if (part.is_none) return null;
  return Object.fromEntries(Object.entries(part).map(([name, value]) => [name, unpack(value)]));
}

/** How many of the sorted `times` are at or before `time`.
 * @param {Float64Array} times @param {number} time */
export function countUpTo(times, time) {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Series} series @param {number} time */
export function valueAt(series, time) {
  return series.value[countUpTo(series.time, time) - 1] ?? 0;
}

/** @param {Words} words @param {number} time @param {Record<string, number>} values */
export function wordsAt(words, time, values = {}) {
  const count = valueAt(words.n, time);
  return count || words.always ? fill(words.text, { count, ...values }) : "";
}

/** @param {Band} band @param {number} time */
export function bandStart(band, time) {
  return Math.max(0, band.width ? time - band.width : Math.min(valueAt(band.since, time), time));
}

/** A call's error, or why the quota refused the call. @param {Calls} calls @param {number} call */
function explain(calls, call) {
  const [note, nth] = [calls.notes[calls.note[call]], calls.nth[call]];
  return Number.isNaN(nth) ? note : fill(note, { nth, since: calls.since[call] });
}

/** A few lines on one call, with nothing that happens after `now`.
 * @param {ThemePayload} payload @param {Panel} panel @param {number} call @param {number} now */
export function describe({ words, styles, rules }, panel, call, now) {
  const { calls } = panel;
  const [task, start, end] = [calls.task[call], calls.start[call], calls.end[call]];
  const digits = end - start < 0.1 ? 3 : 2;
  const at = (/** @type {number} */ time) => ({ time: `${time.toFixed(digits)}\u00a0s` });
  const label = panel.labels[task];
  const status = end > now ? "open" : panel.statuses[calls.status[call]];
  const anyway = status === "cancelled" && calls.done[call] <= now;
  const times = [fill(words.sent, at(start))];
  if (calls.arrived[call] <= now) times.push(fill(words.arrived, at(calls.arrived[call])));
  if (end <= now) times.push(fill(status === "cancelled" ? words.cancelled : words.reply, at(end)));
  const waited = start - calls.ready[call];
  return [
    fill(words.status, {
      task: fill(label ? words.named_task : words.task, { task, label }),
      status: anyway ? panel.anyway : styles[status].label,
    }),
    fill(waited > rules.shortest_wait ? words.waited : words.attempt, {
      attempt: calls.attempt[call],
      worker: calls.worker[call],
      ...at(waited),
    }),
    inARow(words.pair, times),
    end > now ? "" : explain(calls, call),
  ].filter(Boolean);
}
