// The service at one moment: tasks wait on the left, and calls travel to its limit and back.
import { countUpTo } from "./scene.js";
import { colourOf, tint } from "./shapes.js";
import { fill } from "./words.js";

/** @import { Panel, Service } from "./scene.js" */
/** @import { Pen, Theme } from "./shapes.js" */
/** @typedef {{left: number, top: number, width: number, height: number}} Box */

const SIGNS = /** @type {Record<string, string>} */ ({
  succeeded: "✓",
  refused: "✕",
  failed: "!",
  cancelled: "–",
});

/** `moment` is where the timeline has the quota's window, and the service's places agree with it.
 * @param {Pen} pen @param {Theme} theme @param {Panel} panel @param {Service} service
 * @param {number} now @param {number | null} moment @param {Box} whole */
export function paintService(pen, theme, panel, service, now, moment, whole) {
  const part = (/** @type {number} */ from, /** @type {number} */ share) => ({
    ...whole,
    left: whole.left + from * whole.width,
    width: share * whole.width,
  });
  const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const { piles, open } = whereTasksAre(panel, service, now);
  const size = Math.min(theme.size, whole.width / 28); // a narrow panel has the same three parts
  const small = { ...theme, size };
  Object.assign(pen, { font: `${size}px ${theme.font}`, textBaseline: "middle" });
  paintPiles(pen, small, service, piles, part(0, 0.32));
  paintJourneys(pen, small, panel, service, open, now, isStill, part(0.33, 0.3));
  // At the cursor, a place fills only when its call is seen to arrive.
  const filled = moment === null || moment === now ? now - service.journey : moment;
  paintPlaces(pen, small, service, filled, isStill, part(0.64, 0.36));
}

/** A task is with its open call, or else on the pile for its latest reply.
 * @param {Panel} panel @param {Service} service @param {number} now */
function whereTasksAre({ calls, statuses }, { tasks }, now) {
  const begun = countUpTo(calls.start, now);
  const latest = new Map([...calls.task.subarray(0, begun)].map((task, call) => [task, call]));
  const willRetry = new Set(calls.task.subarray(begun));
  const piles = { waiting: tasks - latest.size, done: 0, lost: /** @type {string[]} */ ([]) };
  for (const [task, call] of latest) {
    const status = statuses[calls.status[call]];
    if (calls.end[call] > now) continue;
    if (status === "succeeded") piles.done++;
    else if (willRetry.has(task)) piles.waiting++;
    else piles.lost.push(status);
  }
  const open = [...calls.end.subarray(0, begun).keys()].filter((call) => calls.end[call] > now);
  return { piles, open };
}

/** @param {Pen} pen @param {Theme} theme @param {Service} service
 * @param {{waiting: number, done: number, lost: string[]}} piles @param {Box} box */
function paintPiles(pen, theme, service, { waiting, done, lost }, box) {
  const { words, size } = theme;
  /** @type {[string, string[]][]} */
  const rows = [
    [words.service_waiting, Array(waiting).fill("open")],
    [words.service_done, Array(done).fill("succeeded")],
    [service.loses_only_refusals ? words.service_refused : words.service_lost, lost],
  ];
  rows.forEach(([label, dots], row) => {
    const top = box.top + (row * box.height) / 3;
    caption(pen, theme.ink, fill(label, { count: dots.length }), box, top + 0.6 * size, "left");
    const room = { ...box, top: top + 1.2 * size, height: box.height / 3 - 1.3 * size };
    const { pitch, corner } = grid(service.tasks, room, 1.3 * size);
    dots.forEach((style, at) => {
      const [x, y] = corner(at);
      dot(pen, theme, style, x + pitch / 2, y + pitch / 2, 0.44 * pitch);
    });
  });
}

/** Each worker has a line. Its call goes out grey, and comes back in the colour of its reply.
 * @param {Pen} pen @param {Theme} theme @param {Panel} panel @param {Service} service
 * @param {number[]} open @param {number} now @param {boolean} isStill @param {Box} box */
function paintJourneys(pen, theme, { calls, statuses }, { journey }, open, now, isStill, box) {
  const { size, words } = theme;
  const text = fill(words.service_open, { count: open.length });
  caption(pen, theme.ink, text, box, box.top + 0.6 * size, "center");
  const lines = Math.max(0, ...calls.worker) + 1;
  const pitch = Math.min((box.height - 1.5 * size) / lines, 1.6 * size);
  const radius = Math.min(Math.max(0.46 * pitch, 0.3 * size), 0.6 * size);
  const top = box.top + 1.4 * size + (box.height - 1.5 * size - lines * pitch) / 2;
  pen.fillStyle = theme.faint + "40";
  for (let line = 0; line < lines; line++)
    pen.fillRect(box.left, top + (line + 0.5) * pitch, box.width, 1);
  for (const call of open) {
    const [start, end] = [calls.start[call], calls.end[call]];
    const arrived = Math.min((calls.arrived[call] || start) + journey, end);
    const isBack = now >= arrived;
    const along = isBack ? (end - now) / (end - arrived) : (now - start) / (arrived - start);
    const x = box.left + radius + (isStill ? 0.5 : along) * (box.width - 2 * radius);
    const y = top + (calls.worker[call] + 0.5) * pitch;
    const status = statuses[calls.status[call]];
    // Nobody knows yet that a call will be cancelled.
    dot(pen, theme, isBack && status !== "cancelled" ? status : "open", x, y, radius);
    const way = isBack ? -1 : 1;
    pen.fillStyle = theme.faint;
    pen.beginPath();
    pen.moveTo(x + way * 2 * radius, y);
    for (const side of [-1, 1]) pen.lineTo(x + way * 1.2 * radius, y + side * 0.55 * radius);
    pen.fill();
  }
}

/** @param {Pen} pen @param {Theme} theme @param {Service} service @param {number} now
 * @param {boolean} isStill @param {Box} box */
function paintPlaces(pen, theme, service, now, isStill, box) {
  const { size, words } = theme;
  const { taken, freed, place, places } = service;
  const held = [...taken.keys()].filter((at) => taken[at] <= now && now < freed[at] - 1e-9);
  const isFull = places > 0 && held.length >= places;
  const colour = colourOf(theme, isFull ? "refused" : "window");
  Object.assign(pen, { strokeStyle: colour, lineWidth: isFull ? 4 : 2 });
  pen.beginPath();
  pen.roundRect(box.left + 2, box.top + 2, box.width - 4, box.height - 4, size / 2);
  pen.stroke();
  const inner = { ...box, left: box.left + size / 2, width: box.width - size };
  caption(pen, theme.ink, service.rule, inner, box.top + size, "center");
  if (!places) return;
  const count = fill(isFull ? words.service_full : words.service_used, {
    count: held.length,
    places,
  });
  caption(pen, colour, count, inner, box.top + box.height - size, "center");
  const room = { ...inner, top: box.top + 1.8 * size, height: box.height - 3.6 * size };
  const { pitch, corner } = grid(places, room, 3 * size, true);
  const side = 0.86 * pitch;
  Object.assign(pen, { strokeStyle: theme.faint, lineWidth: 1 });
  for (let at = 0; at < places; at++) pen.strokeRect(...corner(at), side, side);
  for (const at of held) {
    const [x, y] = corner(place[at]);
    const left = service.drains && !isStill ? (freed[at] - now) / (freed[at] - taken[at]) : 1;
    pen.fillStyle = tint(theme, 0.35); // a place is in use until it is quite empty
    pen.fillRect(x, y, side, side);
    pen.fillStyle = colourOf(theme, "window");
    pen.fillRect(x, y + (1 - left) * side, side, left * side);
  }
}

/** The largest squares of which `count` fit into the box, and where each begins.
 * @param {number} count @param {Box} box @param {number} largest */
function grid(count, box, largest, isCentred = false) {
  let [pitch, columns] = [0, 1];
  for (let rows = 1; rows <= count; rows++) {
    const across = Math.ceil(count / rows);
    const fits = Math.min(box.width / across, box.height / rows, largest);
    if (fits > pitch) [pitch, columns] = [fits, across];
  }
  const spare = [box.width - columns * pitch, box.height - Math.ceil(count / columns) * pitch];
  const [left, top] = isCentred ? spare.map((each) => each / 2) : [0, 0];
  /** @param {number} at @returns {[number, number]} */
  const corner = (at) => [
    box.left + left + (at % columns) * pitch,
    box.top + top + Math.floor(at / columns) * pitch,
  ];
  return { pitch, corner };
}

/** @param {Pen} pen @param {Theme} theme @param {string} style @param {number} x @param {number} y
 * @param {number} radius */
function dot(pen, theme, style, x, y, radius) {
  pen.save();
  pen.fillStyle = colourOf(theme, style);
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
  const font = `bold ${1.5 * radius}px ${theme.font}`;
  Object.assign(pen, { fillStyle: theme.paper, textAlign: "center", font });
  pen.fillText(SIGNS[style] ?? "", x, y + 0.1 * radius);
  pen.restore();
}

/** @param {Pen} pen @param {string} colour @param {string} text @param {Box} box @param {number} y
 * @param {"left" | "center"} textAlign */
function caption(pen, colour, text, { left, width }, y, textAlign) {
  Object.assign(pen, { fillStyle: colour, textAlign });
  pen.fillText(text, textAlign === "left" ? left : left + width / 2, y, width);
}
