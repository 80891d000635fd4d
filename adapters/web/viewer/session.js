// One open file: which view of it is wanted, and keeping the screen up with that.

import { Remote } from "../src/remote.js";
import { embedded } from "./page.js";

/** @import { methods, View } from "./worker.js" */

/** @typedef {Awaited<ReturnType<typeof methods.show>>} Shown */
/**
 * @typedef {object} Screen
 * @property {(shown: Shown) => void} picture
 * @property {(details: ReturnType<typeof methods.details>) => void} details
 * @property {(error: unknown) => void} problem
 * @property {() => void} changed The page, or whether it is playing or busy.
 */

const LATEST_CATCH_UP = 100; // milliseconds; an animation that is further behind goes on from where it is

export class Session {
  /** @type {View} */
  view = { page: 0 };
  pages = 0;
  isPlaying = false;
  isBusy = true;
  /** @type {number | undefined} Only an animation has it. */
  plays;

  #screen;
  #played = 0;
  #due = 0;
  #isClosed = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * Each file has its own worker, so that leaving a slow one stops its work.
   * @param {File} file
   * @param {string} workerUrl
   * @param {Screen} screen
   */
  constructor(file, workerUrl, screen) {
    this.name = file.name;
    this.#screen = screen;
    /** @type {Remote<typeof methods>} */
    this.worker = new Remote(workerUrl, (name) =>
      Promise.resolve(embedded(name.endsWith(".wasm") ? "nncodec.wasm" : name)),
    );
    void this.#busy(async () => {
      ({ pages: this.pages, plays: this.plays } = await this.worker.call("open", file));
      this.isPlaying = this.plays !== undefined && !matchMedia("(prefers-reduced-motion: reduce)").matches;
      await this.#catchUp();
    });
  }

  close() {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.worker.stop();
  }

  /** @param {Partial<View>} change */
  look(change) {
    clearTimeout(this.#timer);
    this.view = { ...this.view, ...change };
    this.#screen.changed();
    if (!this.isBusy && this.pages) void this.#busy(() => this.#catchUp());
  }

  /** @param {number} page It wraps around. */
  turnTo(page) {
    if (this.pages < 2) return;
    this.isPlaying = false;
    this.look({ page: (page + this.pages) % this.pages });
  }

  togglePlay() {
    if (this.pages < 2) return;
    this.isPlaying = !this.isPlaying;
    const isOver = this.isPlaying && this.view.page === this.pages - 1;
    if (isOver) this.#played = 0;
    this.#due = 0;
    this.look({ page: isOver ? 0 : this.view.page });
  }

  /** @param {() => Promise<void>} work */
  async #busy(work) {
    this.isBusy = true;
    try {
      await work();
    } catch (error) {
      this.isPlaying = false;
      if (!this.#isClosed) this.#screen.problem(error);
    }
    this.isBusy = false;
    if (!this.#isClosed) this.#screen.changed();
  }

  /** Views that are overtaken while the worker is busy are never made. */
  async #catchUp() {
    for (let view, duration = 0; view !== this.view;) {
      view = this.view;
      this.#screen.changed();
      try {
        const shown = await this.worker.call("show", view);
        this.#screen.picture(shown);
        duration = shown.duration;
      } catch (error) {
        if (view === this.view) throw error;
      } finally {
        if (!this.isPlaying || !this.#due || !duration) await this.#describe(view);
      }
      if (view === this.view && this.isPlaying) this.#schedule(duration);
    }
  }

  /** @param {View} view */
  async #describe(view) {
    const details = await this.worker.call("details", view).catch(() => undefined);
    if (!this.#isClosed) this.#screen.details(details ?? { facts: [], metadata: [], sections: [] });
  }

  /** @param {number} duration Of the page that is now on the screen. */
  #schedule(duration) {
    const now = performance.now();
    this.#due = (now - this.#due < LATEST_CATCH_UP ? this.#due : now) + duration;
    this.#timer = setTimeout(() => {
      const isLast = this.view.page === this.pages - 1;
      if (isLast && ++this.#played >= (this.plays ?? 1) && this.plays !== 0) this.isPlaying = false;
      this.look({ page: this.isPlaying ? (this.view.page + 1) % this.pages : this.view.page });
    }, this.#due - now);
  }
}
