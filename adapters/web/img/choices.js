import { sourcesOf } from "./srcset.js";

/** A browser that chooses another file for an image because the window has changed sends no event if that one fails. */
export class Choices {
  #onSettled;
  /** @type {Set<HTMLImageElement>} */
  #images = new Set();
  /** @type {Map<string, MediaQueryList>} */
  #queries = new Map();

  /** @param {(image: HTMLImageElement) => void} onSettled For an image that may have failed. */
  constructor(onSettled) {
    this.#onSettled = onSettled;
    addEventListener("resize", this.#onChange);
  }

  /** @param {HTMLImageElement} image */
  follow(image) {
    const sources = sourcesOf(image);
    if (image.isConnected && (image.srcset || sources.length)) this.#images.add(image);
    for (const { media } of sources) {
      if (this.#queries.has(media)) continue;
      this.#queries.set(media, Object.assign(matchMedia(media), { onchange: this.#onChange }));
    }
  }

  /** @param {HTMLImageElement} image */
  drop(image) {
    this.#images.delete(image);
  }

  #onChange = () =>
    requestAnimationFrame(() => {
      for (const image of this.#images) {
        if (image.complete) this.#onSettled(image);
        else image.decode().catch(() => this.#onSettled(image));
      }
    });
}
