// What Python sends, which views/model/parts.py describes, and its values at a given time.

/** @typedef {{time: Float64Array, value: Float64Array}} Series */
/** @typedef {{text: string, n: Series, always: boolean, style: string}} Words */
/** @typedef {{style: string, row: Float64Array, start: Float64Array, end: Float64Array,
 *    call: Float64Array | null, known: number}} Bars */
/** @typedef {{style: string, row: Float64Array, time: Float64Array}} Marks */
/** @typedef {{style: string, series: Series, over: Series | null}} Curve */
/** @typedef {{label: string, weight: number, rows: number, top: number, row_names: string[],
 *    transit: number, bars: Bars[], marks: Marks[], curves: Curve[], limit: number | null,
 *    caption: Words[], note: string, axis: boolean, banded: boolean}} Chart */
/** @typedef {{width: number | null, since: Series, count: Words}} Band */
/** @typedef {{why: string, style: string, arrived: number | null, answered: number}} Refusal */
/** @typedef {Record<"task" | "start" | "end" | "status" | "attempt" | "worker" | "ready" |
 *    "arrived" | "done" | "nth" | "since" | "note", Float64Array> & {notes: string[]}} Calls */
/** @typedef {"task" | "worker"} By */
/** @typedef {{name: string, headline: string, score: Words, tallies: Words[], end: number,
 *    remarks: string[], stopped: number | null, above: Record<By, Chart[]>, below: Chart[],
 *    calls: Calls, statuses: string[], anyway: string, band: Band | null,
 *    labels: string[], refusal: Refusal | null}} Panel */
/** @typedef {{panels: Panel[], until: number, legend: Record<By, Record<string, number>>}} Picture */
/** @typedef {{light: string, dark: string, shape: string, height: number, mark: string}} Style */
/** @typedef {{picture?: Picture, styles: Record<string, Style>, summary: string, table?: string,
 *    veil?: number, subject?: string, window_at?: number | null}} Scene */

/** Arrays come as bytes. @param {any} part @returns {any} */
export function unpack(part) {
  if (part instanceof DataView) {
    return new Float64Array(part.buffer.slice(part.byteOffset, part.byteOffset + part.byteLength));
  }
  if (Array.isArray(part)) return part.map(unpack);
  if (part === null || typeof part !== "object") return part;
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

const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });

/** @param {number} n */
export const number = (n) => NUMBERS.format(n);

/** @param {Words} words @param {number} time */
export function wordsAt(words, time) {
  const n = valueAt(words.n, time);
  return n || words.always ? words.text.replace("{n}", number(n)) : "";
}

/** @param {Band} band @param {number} time */
export function bandStart(band, time) {
  return Math.max(0, band.width ? time - band.width : Math.min(valueAt(band.since, time), time));
}

/** A call's error, or why the quota refused it. @param {Calls} calls @param {number} call */
function explain(calls, call) {
  const [note, nth] = [calls.notes[calls.note[call]], calls.nth[call]];
  if (Number.isNaN(nth)) return note;
  /** @type {Record<string, string>} */
  const endings = { one: "st", two: "nd", few: "rd", other: "th" };
  return note
    .replace("{nth}", number(nth) + endings[ORDINALS.select(nth)])
    .replace("{since}", calls.since[call].toFixed(2));
}

/** A few lines on one call, with nothing that happens after `now`.
 * @param {Panel} panel @param {number} call @param {number} now */
export function describe(panel, call, now) {
  const { calls } = panel;
  const [task, start, end] = [calls.task[call], calls.start[call], calls.end[call]];
  const digits = end - start < 0.1 ? 3 : 2;
  const at = (/** @type {number} */ time) => `${time.toFixed(digits)}\u00a0s`;
  const name = panel.labels[task];
  const status = end > now ? "open" : panel.statuses[calls.status[call]];
  const anyway = status === "cancelled" && calls.done[call] <= now ? `, ${panel.anyway}` : "";
  const times = [`sent at ${at(start)}`];
  if (calls.arrived[call] <= now) times.push(`arrived at ${at(calls.arrived[call])}`);
  if (end <= now) times.push(`${status === "cancelled" ? "cancelled" : "reply"} at ${at(end)}`);
  const waited = start - calls.ready[call];
  const why = end > now ? "" : explain(calls, call);
  return [
    `Task ${number(task)}${name ? ` (${name})` : ""}: ${status}${anyway}`,
    `attempt ${calls.attempt[call]}, worker ${calls.worker[call]}` +
      (waited > 0.002 ? `, after waiting ${at(waited)}` : ""),
    times.join(", "),
    ...(why ? [Number.isNaN(calls.nth[call]) ? why : `The service refused it: ${why}.`] : []),
  ];
}
