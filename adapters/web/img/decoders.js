// A pool of workers that turn files into PNGs.

import { bytesOf, once, successful } from "../src/assets.js";
import { open } from "../src/file.js";
import { Remote, scriptUrl } from "../src/remote.js";
import { toPng } from "../src/showing.js";

/** @import { Asset, Bytes } from "../src/types.js" */

const MOST_WORKERS = 4;
const IDLE_MILLISECONDS = 5000; // then the workers end, which frees their memory

export const methods = {
  /** @param {Blob} blob */
  async png(blob) {
    const file = await open(blob);
    try {
      return await toPng(file, { compress: false });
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
 * @param {string} url
 * @param {RequestInit & { signal: AbortSignal }} request
 */
export async function fetchAsPng(url, request) {
  const blob = await successful(await fetch(url, request)).blob();
  if (vacancies) vacancies--;
  else await new Promise((start) => queue.push(/** @type {() => void} */ (start)));
  try {
    request.signal.throwIfAborted();
    return await convert(blob, request.signal);
  } finally {
    const next = queue.shift();
    if (next) next();
    else vacancies++;
  }
}

/**
 * @param {Blob} blob
 * @param {AbortSignal} signal
 */
async function convert(blob, signal) {
  const worker = idle.pop() ?? newWorker();
  signal.onabort = () => {
    worker.stop();
  };
  try {
    const png = await worker.call("png", blob);
    idle.push(worker);
    return png;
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
