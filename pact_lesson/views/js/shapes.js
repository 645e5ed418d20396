// Bars, marks and curves on a canvas, thinned to its pixels.
import { markSizes } from "./rules.js";
import { countUpTo, valueAt } from "./scene.js";

/** @import { Bars, Curve, ThemePayload, Marks, Page } from "./scene.js" */
/** Where a chart is on the canvas, and which times and rows (or values) it shows there.
 * @typedef {{left: number, top: number, width: number, height: number, from: number, to: number,
 *    first: number, last: number, rows: number}} Frame */
/** @typedef {ThemePayload & Page & {dark: boolean, size: number, font: string}} Theme */
/** @typedef {CanvasRenderingContext2D} Pen */

/** @param {Frame} frame @param {number} time */
export const xOf = (frame, time) =>
  frame.left + ((time - frame.from) / (frame.to - frame.from)) * frame.width;

/** @param {Frame} frame @param {number} row */
export const yOf = (frame, row) =>
  frame.top + ((row - frame.first) / (frame.last - frame.first)) * frame.height;

/** @param {Theme} theme @param {string} name */
export const colourOf = (theme, name) => theme.styles[name][theme.dark ? "dark" : "light"];

/** The colour of the quota's window. @param {Theme} theme @param {number} opacity */
export const tint = (theme, opacity) =>
  colourOf(theme, "window") +
  Math.round(255 * opacity)
    .toString(16)
    .padStart(2, "0");

/** @param {Pen} pen @param {Theme} theme @param {string} name */
export function fillOf(pen, theme, name) {
  const colour = colourOf(theme, name);
  if (theme.styles[name].shape !== "hatch") return colour;
  const tile = Object.assign(document.createElement("canvas"), { width: 8, height: 8 });
  const lines = /** @type {Pen} */ (tile.getContext("2d"));
  lines.fillStyle = colour;
  for (let at = 0; at < 8; at++) lines.fillRect(at, 7 - at, 1.5, 1);
  return pen.createPattern(tile, "repeat") ?? colour;
}

/** The bars as far as they had got by `now`. A call's outcome shows only once it has ended.
 * @param {Pen} pen @param {Theme} theme @param {Frame} frame @param {Bars} bars @param {number} now */
export function paintBars(pen, theme, frame, bars, now) {
  if (now < bars.known) return;
  const { row, start, end, call } = bars;
  const pitch = frame.height / (frame.last - frame.first);
  const thick =
    Math.min(pitch, theme.rules.tallest_row * theme.size) * theme.styles[bars.style].height;
  const whole = theme.styles[bars.style].height === 1;
  const height = Math.max(whole ? pitch : thick, call ? 1.5 : 1);
  const scale = frame.width / (frame.to - frame.from);
  const right = frame.left + frame.width;
  const fills = [fillOf(pen, theme, bars.style), colourOf(theme, "open")];
  // How far right each row of pixels is painted, so that bars already covered can be skipped.
  const reach = new Float32Array(Math.ceil(frame.height) + 3).fill(-1);
  const count = countUpTo(start, Math.min(now, frame.to));
  // A lane is a row of many bars. Widening its tiny bars would hide the idle gaps between them.
  const lane = pitch >= 1.5 && row.length > 3 * (frame.last - frame.first);
  let open = -1;
  for (let at = 0; at < count; at++) {
    if (end[at] < frame.from || row[at] < frame.first - 0.5 || row[at] > frame.last + 0.5) continue;
    const y = (row[at] - frame.first) * pitch;
    const x = Math.max(frame.left, frame.left + (start[at] - frame.from) * scale);
    const until = bars.known ? end[at] : Math.min(end[at], now);
    const wide = Math.min(right, frame.left + (until - frame.from) * scale) - x;
    const rare = bars.style !== "succeeded" && call;
    const width = Math.max(wide - (wide > 14 && (lane || call) ? 1 : 0), lane && !rare ? 0 : 2);
    const line = Math.round(y) + 1;
    const isOpen = Number(call !== null && end[at] > now);
    if (!lane && !isOpen && x + width < reach[line] + 0.5) continue;
    reach[line] = x + width;
    if (open !== isOpen) pen.fillStyle = fills[(open = isOpen)];
    pen.fillRect(x, frame.top + y - height / 2, width, height);
  }
}

/** @type {Record<string, number[][]>} */
const CORNERS = {
  diamond: [
    [0, -1.2],
    [1.2, 0],
    [0, 1.2],
    [-1.2, 0],
  ],
  square: [
    [-0.9, -0.9],
    [0.9, -0.9],
    [0.9, 0.9],
    [-0.9, 0.9],
  ],
  triangle: [
    [-0.9, -1],
    [1, 0],
    [-0.9, 1],
  ],
};

/** @param {Pen} pen @param {Theme} theme @param {string} name
 * @param {number[][]} places @param {number} radius */
export function stamp(pen, theme, name, places, radius) {
  const { mark, solid } = theme.styles[name];
  pen.fillStyle = solid ? colourOf(theme, name) : theme.paper;
  pen.strokeStyle = theme.ink;
  pen.lineWidth = Math.max(1, radius / 3);
  for (const [x, y] of places) {
    pen.beginPath();
    if (mark === "dot") pen.arc(x, y, radius * 0.85, 0, 7);
    else if (mark === "cross") {
      for (const side of [-radius, radius]) {
        pen.moveTo(x - radius, y - side);
        pen.lineTo(x + radius, y + side);
      }
    } else {
      for (const [across, down] of CORNERS[mark])
        pen.lineTo(x + across * radius, y + down * radius);
      pen.closePath();
    }
    pen.fill();
    pen.stroke();
  }
}

/** One mark for each cell of a grid, or a crowd of marks would hide the bars.
 * @param {Pen} pen @param {Theme} theme @param {Frame} frame @param {Marks} marks @param {number} now */
export function paintMarks(pen, theme, frame, marks, now) {
  const pitch = frame.height / (frame.last - frame.first);
  const sizes = markSizes(theme.rules, pitch / theme.size, marks.style);
  const [radius, cell] = sizes.map((letters) => letters * theme.size);
  /** @type {Map<number, number[]>} */
  const places = new Map();
  const last = Math.min(now, frame.to);
  marks.time.forEach((time, at) => {
    const row = marks.row[at];
    if (time < frame.from || time > last || row < frame.first || row > frame.last) return;
    const [x, y] = [xOf(frame, time), yOf(frame, row)];
    const key = Math.floor(x / cell) * 4096 + Math.floor(y / cell);
    if (!places.has(key)) places.set(key, [x, y]);
  });
  stamp(pen, theme, marks.style, [...places.values()], radius);
}

/** @param {Pen} pen @param {Theme} theme @param {string} name @param {number[][]} points */
export function stroke(pen, theme, name, points) {
  pen.strokeStyle = colourOf(theme, name);
  pen.lineWidth = theme.size / 8;
  pen.setLineDash((theme.dashes[theme.styles[name].shape] ?? []).map((n) => n * pen.lineWidth));
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
  pen.setLineDash([]);
}

/** Each column of pixels shows its peak, so that no spike is missed.
 * @param {Pen} pen @param {Theme} theme @param {Frame} frame @param {Curve} curve
 * @param {number} now */
export function paintCurve(pen, theme, frame, curve, now) {
  const { time, value } = curve.series;
  const step = (frame.to - frame.from) / frame.width;
  const columns = Math.min(frame.width, Math.floor((now - frame.from) / step));
  const isLine = theme.styles[curve.style].shape in theme.dashes;
  const points = [];
  pen.fillStyle = colourOf(theme, curve.style);
  let next = countUpTo(time, frame.from);
  let before = 0;
  for (let column = 0; column < columns; column++) {
    const edge = frame.from + (column + 1) * step;
    let level = value[next - 1] ?? 0;
    let peak = level;
    for (; time[next] <= edge; next++) {
      level = value[next];
      peak = Math.max(peak, level);
    }
    // A spike gets a second column, to be seen from the back of a room.
    const shown = Math.max(peak, before);
    before = peak > 2 * level ? peak : 0;
    const y = Math.max(frame.top, yOf(frame, shown));
    const floor = curve.over ? valueAt(curve.over, edge) : 0;
    const height = Math.max(yOf(frame, floor) - y, curve.over ? 1.5 : 0);
    if (isLine) points.push([frame.left + column, y]);
    else if (shown > floor) pen.fillRect(frame.left + column, y, 1, height);
  }
  if (isLine) stroke(pen, theme, curve.style, points);
}
