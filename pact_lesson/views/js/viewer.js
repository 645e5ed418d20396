// What the person has done to the picture: the zoom, the cursor and the call in focus.
import { countUpTo } from "./scene.js";

/** @import { By, Picture } from "./scene.js" */

const REPLAY = [6, 12]; // the shortest and the longest, in seconds

export class Viewer {
  /** @type {Picture} */
  picture = { panels: [], until: 1, legend: { task: {}, worker: {} } };
  /** @type {By} */
  by = "task";
  wantsService = false;
  from = 0;
  to = 1;
  zoomed = false;
  now = Infinity;
  playing = false;
  veiled = false; // the ending stays hidden until it has been played
  /** @type {{panel: number, call: number} | null} */
  focus = null;
  /** @type {number | null} */
  pointer = null;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  get hasService() {
    return this.picture.panels.every((panel) => panel.service);
  }

  get showsService() {
    return this.wantsService && this.hasService;
  }

  switchService() {
    this.wantsService = !this.wantsService;
    this.changed();
  }

  get end() {
    return Math.max(0, ...this.picture.panels.map((panel) => panel.end));
  }

  /** A new run is shown whole, or paused at its start if its ending is hidden.
   * @param {Picture} picture */
  open(picture) {
    this.picture = picture;
    Object.assign(this, { focus: null, playing: false, now: this.veiled ? -1e-9 : Infinity });
    if (this.zoomed && this.from < this.end) this.show(this.from, this.to - this.from);
    else this.show(0, Infinity);
  }

  /** @param {number} from @param {number} span */
  show(from, span) {
    const { until } = this.picture;
    span = Math.min(Math.max(span, Math.min(0.01, until / 10)), until);
    this.from = Math.min(Math.max(from, 0), until - span);
    this.to = this.from + span;
    this.zoomed = span < until;
    this.changed();
  }

  /** @param {number} factor @param {number} [around] */
  zoom(factor, around) {
    const focused =
      this.focus && this.picture.panels[this.focus.panel].calls.start[this.focus.call];
    const cursor = this.now >= this.from && this.now <= this.to ? this.now : this.from;
    around ??= focused ?? cursor;
    this.show(around - (around - this.from) / factor, (this.to - this.from) / factor);
  }

  /** @param {number} share of what is in view */
  pan(share) {
    const span = this.to - this.from;
    this.show(this.from + share * span, span);
  }

  /** @param {number} time */
  bringIntoView(time) {
    const span = this.to - this.from;
    if (time < this.from || time > this.to) this.show(time - span / 10, span);
    this.changed();
  }

  /** @param {number} time */
  seek(time) {
    this.now = time >= this.end ? Infinity : Math.max(0, time);
    if (this.now === Infinity) this.playing = this.veiled = false;
    else this.bringIntoView(this.now);
    const { focus } = this;
    if (focus && this.picture.panels[focus.panel].calls.start[focus.call] > this.now)
      this.focus = null;
    this.changed();
  }

  /** @param {number} share of what is in view */
  step(share) {
    this.playing = false;
    this.seek(Math.min(this.now, this.end) + share * (this.to - this.from));
  }

  toggle() {
    this.playing = !this.playing;
    this.seek(this.now === Infinity ? this.from : this.now);
  }

  /** Zoomed in, a replay is in slow motion. @param {number} seconds of real time */
  advance(seconds) {
    const span = Math.min(this.to - this.from, this.end);
    this.seek(this.now + (seconds * span) / Math.min(Math.max(span, REPLAY[0]), REPLAY[1]));
  }

  /** Go through the calls in the order of their starts. @param {number} calls @param {number} panels */
  moveFocus(calls, panels) {
    const count = this.picture.panels.length;
    const panel = ((this.focus?.panel ?? 0) + panels) % count;
    const { start } = this.picture.panels[panel].calls;
    const wanted = this.focus ? this.focus.call + calls : countUpTo(start, this.from - 1e-9);
    const call = Math.min(Math.max(wanted, 0), countUpTo(start, this.now) - 1);
    this.focus = call < 0 ? null : { panel, call };
    this.bringIntoView(start[call] ?? this.from);
  }

  switchRows() {
    this.by = this.by === "task" ? "worker" : "task";
    this.changed();
  }
}
