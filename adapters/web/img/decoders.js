// A pool of workers that turn files into PNGs.

import { bytesOf, once, successful } from "../src/assets.js";
import { open } from "../src/file.js";
import { Remote, scriptUrl } from "../src/remote.js";
import { isAnimation, toPng } from "../src/showing.js";

/** @import { Asset, Bytes } from "../src/types.js" */

const MOST_WORKERS = 4;
const POSTER_ABOVE = 2 ** 25; // pixels in all frames, which take about a second
const IDLE_MILLISECONDS = 5000; // then the workers end, which frees their memory

export const methods = {
  /**
   * @param {Blob} blob
   * @param {boolean} mayBePoster
   */
  async png(blob, mayBePoster) {
    const file = await open(blob);
    try {
      const isPoster = mayBePoster && isAnimation(file) && file.frames * file.width * file.height > POSTER_ABOVE;
      return { png: await toPng(file, { frame: isPoster ? 0 : undefined, compress: false }), isPoster };
    } finally {
      file.close();
    }
  },
};

/** @type {URL} */
let script;
/** @type {string | undefined} */
let workerUrl;
/** @type {Partial<Record<Asset, () => Promise<Bytes>>>} */
const assets = {};
/** @type {Remote<typeof methods>[]} */
const idle = [];
/** @type {(() => void)[]} */
const queue = [];
let vacancies = 0;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let retirement;

/** @param {URL} url Of this script, beside which the assets lie. */
export function startDecoders(url) {
  script = url;
  // At least two, so that one slow file holds no other up.
  vacancies = Math.min(Math.max(navigator.hardwareConcurrency || 0, 2), MOST_WORKERS);
}

/** @param {Asset} name */
const load = (name) => (assets[name] ??= once(async () => bytesOf(successful(await fetch(new URL(name, script))))))();

function newWorker() {
  // A worker's script must have the page's origin, but it may import from any.
  workerUrl ??=
    script.origin === self.origin ? script.href : scriptUrl(`importScripts(${JSON.stringify(script.href)})`);
  return /** @type {Remote<typeof methods>} */ (new Remote(workerUrl, load));
}

/**
 * A long animation gives its first frame as `first`, and goes on to make `whole`.
 * @param {string} url
 * @param {RequestInit & { signal: AbortSignal }} request
 */
export async function fetchAsPng(url, request) {
  const blob = await successful(await fetch(url, request)).blob();
  const { png, isPoster } = await inTurn(() => convert(blob, true, request.signal));
  const whole = isPoster ? inTurn(() => convert(blob, false, request.signal)).then(({ png }) => png) : undefined;
  return { first: png, whole };
}

/**
 * @template T
 * @param {() => Promise<T>} work
 */
async function inTurn(work) {
  if (vacancies) vacancies--;
  else await new Promise((start) => queue.push(/** @type {() => void} */ (start)));
  try {
    return await work();
  } finally {
    const next = queue.shift();
    if (next) next();
    else vacancies++;
  }
}

/**
 * @param {Blob} blob
 * @param {boolean} mayBePoster
 * @param {AbortSignal} signal
 */
async function convert(blob, mayBePoster, signal) {
  signal.throwIfAborted();
  const worker = idle.pop() ?? newWorker();
  signal.onabort = () => {
    worker.stop();
  };
  try {
    const result = await worker.call("png", blob, mayBePoster);
    idle.push(worker);
    return result;
  } catch (error) {
    worker.stop();
    throw error;
  } finally {
    signal.onabort = null;
    clearTimeout(retirement);
    retirement = setTimeout(() => {
      for (const resting of idle.splice(0)) resting.stop();
    }, IDLE_MILLISECONDS);
  }
}
