// One panel on its canvas: the charts, their axes, the quota's window and the cursor.
import { tickLabel, ticks, uprightTicks } from "./rules.js";
import { bandStart, countUpTo, wordsAt } from "./scene.js";
import { colourOf, paintBars, paintCurve, paintMarks, stroke, tint, xOf, yOf } from "./shapes.js";
import { fill, inARow, number } from "./words.js";

/** @import { Band, By, Chart, Panel } from "./scene.js" */
/** @import { Frame, Pen, Theme } from "./shapes.js" */
/** What all the panels share. `now` is the replay's time, or Infinity outside a replay.
 * @typedef {{from: number, to: number, zoomed: boolean, now: number, by: By,
 *    showsService: boolean}} View */

/** Paint the panel, and return the frame of its calls.
 * @param {Pen} pen @param {Theme} theme @param {Panel} panel @param {View} view
 * @param {{width: number, height: number, moment: number | null, call: number | null}} own */
export function paintPanel(pen, theme, panel, view, own) {
  // The service's own picture takes the place of the charts below the calls.
  const charts = [...panel.above[view.by], ...(view.showsService ? [] : panel.below)];
  pen.font = `${theme.size}px ${theme.font}`;
  const names = charts[0].row_names.slice(0, 100); // more rows than these have no room for names
  const named = Math.max(0, ...names.map((name) => pen.measureText(name).width + theme.size));
  const frames = layOut(charts, view, own, theme, Math.min(named, own.width / 2));
  const now = Math.min(view.now, Number.MAX_VALUE);
  charts.forEach((chart, place) => {
    const frame = frames[place];
    if (!chart.label) return;
    paintAxes(pen, theme, chart, frame, now, place === charts.length - 1);
    pen.save();
    pen.beginPath();
    pen.rect(frame.left, frame.top - 3, frame.width, frame.height + 3);
    pen.clip();
    for (const bars of chart.bars) paintBars(pen, theme, frame, bars, now);
    for (const curve of chart.curves) paintCurve(pen, theme, frame, curve, now);
    if (panel.band && own.moment !== null && chart.banded) {
      const [from, to] = [bandStart(panel.band, own.moment), own.moment].map((t) => xOf(frame, t));
      pen.fillStyle = tint(theme, theme.rules.window_opacity);
      pen.fillRect(from, frame.top, to - from, frame.height);
      stroke(pen, theme, "window", [
        [to, frame.top],
        [to, frame.top + frame.height],
      ]);
    }
    for (const marks of chart.marks) {
      if (marks.style !== "arrives" || hasDots(chart, frame, theme))
        paintMarks(pen, theme, frame, marks, now);
    }
    if (chart.limit !== null && now >= 0) {
      const y = yOf(frame, chart.limit);
      stroke(pen, theme, "limit", [
        [frame.left, y],
        [frame.left + frame.width, y],
      ]);
    }
    if (place === 0 && panel.stopped !== null && panel.stopped <= now) {
      const x = xOf(frame, panel.stopped);
      stroke(pen, theme, "strategy ended", [
        [x, frame.top],
        [x, frame.top + frame.height],
      ]);
    }
    pen.fillStyle = theme.ink;
    pen.fillRect(xOf(frame, Math.min(now, 2 * view.to)) - 0.75, frame.top, 1.5, frame.height);
    if (place === 0 && own.call !== null) {
      const [x, y, width, height] = boxOf(panel, own.call, frame, view, theme);
      pen.strokeStyle = theme.ink;
      pen.lineWidth = 2;
      pen.strokeRect(x - 2, y - 2, width + 4, height + 4);
    }
    pen.restore();
  });
  // A drawn service has its own count, which waits for the dots to arrive.
  const counted = view.showsService && panel.service?.places ? null : panel.band;
  paintTopLine(pen, theme, frames[0], captionOf(theme, charts[0], now), counted, own.moment);
  return frames[0];
}

/** Whether there is room to show arrivals. @param {Chart} chart @param {Frame} frame @param {Theme} theme */
export const hasDots = (chart, frame, theme) =>
  frame.rows <= theme.rules.roomy && frame.to - Math.max(0, frame.from) < chart.arrivals_span;

/** Above the calls: the window's count while the window is in view, and the caption if it fits.
 * @param {Pen} pen @param {Theme} theme @param {Frame} frame @param {string} caption
 * @param {Band | null} band @param {number | null} moment */
function paintTopLine(pen, theme, frame, caption, band, moment) {
  const { size } = theme;
  const [y, right] = [frame.top - size * 0.75, frame.left + frame.width];
  const free = right - (caption ? pen.measureText(caption).width + size : 0);
  let reached = frame.left;
  if (band && moment !== null && moment >= frame.from && bandStart(band, moment) <= frame.to) {
    const text = wordsAt(band.count, moment, { since: bandStart(band, moment) });
    const width = Math.min(pen.measureText(text).width + size, frame.width);
    const x = Math.max(frame.left + size / 3, Math.min(xOf(frame, moment), free) - width);
    pen.fillStyle = tint(theme, 0.13);
    pen.beginPath();
    pen.roundRect(x, y - 0.65 * size, width, 1.25 * size, size / 3);
    pen.fill();
    write(pen, text, x + size / 2, y, "left", colourOf(theme, "window"), width - size);
    reached = x + width;
  }
  if (reached <= free + 1) write(pen, caption, right, y, "right", theme.ink);
}

/** @param {Theme} theme @param {Chart} chart @param {number} now */
function captionOf(theme, chart, now) {
  if (now === Number.MAX_VALUE && !chart.final_caption) return "";
  const parts = chart.caption.map((words) => wordsAt(words, now));
  return inARow(theme.words.pair, parts.filter(Boolean));
}

/** Where a call's bar is.
 * @param {Panel} panel @param {number} call @param {Frame} frame @param {View} view @param {Theme} theme */
export function boxOf(panel, call, frame, view, { size, rules, styles }) {
  const { calls } = panel;
  const pitch = frame.height / (frame.last - frame.first);
  const height = Math.max(2, Math.min(pitch, rules.tallest_row * size) * styles.open.height);
  const x = xOf(frame, calls.start[call]);
  const width = Math.max(2, xOf(frame, Math.min(calls.end[call], view.now)) - x);
  return [x, yOf(frame, calls[view.by][call]) - height / 2, width, height];
}

/** @param {Chart[]} charts @param {View} view @param {{width: number, height: number}} canvas
 * @param {Theme} theme @param {number} named the width of the rows' names @returns {Frame[]} */
function layOut(charts, view, canvas, { size, rules }, named) {
  const [left, gap] = [Math.round(Math.max(5.4 * size, named)), 1.5 * size];
  const weights = charts.reduce((sum, chart) => sum + chart.weight, 0);
  const unit = (canvas.height - gap * charts.length - 1.7 * size) / weights;
  const width = Math.floor(canvas.width - left - 1.2 * size);
  const from = view.from - (view.from ? 0 : view.to * rules.lead);
  let top = 0;
  return charts.map((chart, place) => {
    const height = chart.weight * unit;
    const fitted = place === 0 && view.zoomed && view.by === "task";
    const [low, high] = fitted ? rowsInView(chart, view) : [0, chart.rows - 1];
    const [rows, spare] = [high - low + 1, 0.5 + (high - low) * rules.spare];
    const [first, last] = chart.rows ? [low - spare, high + spare] : [chart.top, 0];
    top += gap + height;
    return { left, width, top: top - height, height, from, to: view.to, first, last, rows };
  });
}

/** Zooming in on time zooms in on the rows too. @param {Chart} chart @param {View} view */
function rowsInView(chart, view) {
  let [first, last] = [Infinity, -Infinity];
  for (const { call, row, start, end } of chart.bars) {
    for (let at = call ? countUpTo(start, view.to) - 1 : -1; at >= 0; at--) {
      if (end[at] < view.from) continue;
      first = Math.min(first, row[at]);
      last = Math.max(last, row[at]);
    }
  }
  return first <= last ? [first, last] : [0, chart.rows - 1];
}

/** @param {Pen} pen @param {Theme} theme @param {Chart} chart @param {Frame} frame
 * @param {number} now @param {boolean} lowest */
function paintAxes(pen, theme, chart, frame, now, lowest) {
  const { size, ink, faint, rules } = theme;
  const [bottom, right] = [frame.top + frame.height, frame.left + frame.width];
  pen.fillStyle = faint + "30";
  const veiled = now < 0; // the scales were chosen to fit the ending, and would reveal it
  const most = frame.width / size / rules.time_tick;
  const times = veiled ? [] : ticks(rules, Math.max(0, frame.from), frame.to, most);
  for (const time of times) pen.fillRect(Math.round(xOf(frame, time)), frame.top, 1, frame.height);
  pen.fillStyle = faint;
  pen.fillRect(frame.left, bottom, frame.width, 1);
  for (const time of lowest ? times : []) {
    const text = `${number(time)} s`;
    const last = right + size - pen.measureText(text).width / 2;
    write(pen, text, Math.min(xOf(frame, time), last), bottom + size, "center", faint);
  }

  const [low, high] = [frame.first, frame.last].sort((a, b) => a - b);
  const [values, every] = uprightTicks(rules, low, high, frame.height / size, chart.rows);
  const named = every && chart.row_names.length > 0;
  const scaled = chart.rows || !veiled;
  for (const value of scaled ? values : []) {
    if (!chart.rows && yOf(frame, value) < frame.top + size / 4) continue; // the caption is there
    const name = named ? (chart.row_names[value] ?? "") : tickLabel(rules, value, high - low);
    write(pen, name, frame.left - size / 3, yOf(frame, value), "right", faint);
  }

  // Horizontal text is easier to read from afar, so the axis label goes before the caption.
  const caption = captionOf(theme, chart, now);
  const y = frame.top - size * 0.75;
  const { label } = chart; // a canvas draws its line break as a space
  if (chart.rows && chart.banded) {
    const end = Math.max(frame.left - size / 3, pen.measureText(label).width); // never cut off
    write(pen, label, end, y, "right", ink);
  } else {
    const text = caption ? fill(theme.words.caption, { label, caption }) : label;
    const fits = pen.measureText(text + chart.note).width < right - 2 * size;
    write(pen, text, size / 2, y, "left", ink, right);
    write(pen, fits && !veiled ? chart.note : "", right, y, "right", faint);
  }
}

/** @param {Pen} pen @param {string} text @param {number} x @param {number} y
 * @param {CanvasTextAlign} align @param {string} colour @param {number} [widest] */
function write(pen, text, x, y, align, colour, widest) {
  Object.assign(pen, { textAlign: align, textBaseline: "middle", fillStyle: colour });
  pen.fillText(text, x, y, widest);
}
