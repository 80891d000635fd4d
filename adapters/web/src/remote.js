// Calling a worker. It reaches no network: the page loads each asset once, for all its workers.

import { setLoader } from "./assets.js";
import { FormatError } from "./errors.js";

/** @import { Asset, Bytes, ErrorCode, Loader } from "./types.js" */

/** @typedef {Record<string, (...values: never[]) => unknown>} Methods */
/** @typedef {{ id: number, method: string, values: never[] }} Call */
/** @typedef {{ id: number, result?: unknown, failure?: { message: string, code?: ErrorCode } }} Reply */

/**
 * One end of the line. Either may call the other's methods.
 * @template {Methods} Other
 */
class Line {
  #port;
  #calls = 0;
  /** @type {Map<number, { resolve: (result: never) => void, reject: (error: Error) => void }>} */
  #waiting = new Map();
  /** @type {Error | undefined} */
  #broken;

  /**
   * @param {Pick<Worker, "onmessage" | "postMessage">} port
   * @param {Methods} methods
   */
  constructor(port, methods) {
    this.#port = port;
    port.onmessage = (/** @type {MessageEvent<Call | Reply>} */ { data }) => {
      if ("method" in data) void this.#answer(data.id, () => methods[data.method](...data.values));
      else this.#settle(data);
    };
  }

  /**
   * @template {keyof Other} Name
   * @param {Name} method
   * @param {Parameters<Other[Name]>} values
   * @returns {Promise<Awaited<ReturnType<Other[Name]>>>}
   */
  call(method, ...values) {
    return new Promise((resolve, reject) => {
      if (this.#broken) throw this.#broken;
      this.#waiting.set(++this.#calls, { resolve, reject });
      this.#port.postMessage({ id: this.#calls, method, values });
    });
  }

  /** @param {Error} reason What every call then fails with. */
  stop(reason) {
    this.#broken = reason;
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
  }

  /**
   * @param {number} id
   * @param {() => unknown} work
   */
  async #answer(id, work) {
    try {
      const result = await work();
      const parts = typeof result === "object" && result ? Object.values(result) : [];
      this.#port.postMessage(
        { id, result },
        parts.filter((part) => part instanceof ImageBitmap),
      );
    } catch (error) {
      const code = error instanceof FormatError ? error.code : undefined;
      this.#port.postMessage({ id, failure: { message: messageOf(error), code } });
    }
  }

  /** @param {Reply} reply */
  #settle({ id, result, failure }) {
    const call = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (failure)
      call?.reject(failure.code ? new FormatError(failure.code, failure.message) : new Error(failure.message));
    else call?.resolve(/** @type {never} */ (result));
  }
}

/**
 * The page's end.
 * @template {Methods} Other
 * @extends {Line<Other>}
 */
export class Remote extends Line {
  #worker;

  /**
   * @param {string} url
   * @param {Loader} load
   */
  constructor(url, load) {
    const worker = new Worker(url);
    super(worker, { load });
    this.#worker = worker;
    worker.onerror = (event) => {
      this.stop(new Error(`the decoder's worker failed: ${event.message || "it could not be started"}`));
    };
  }

  /** Ends the worker, however busy it is. */
  stop(reason = new Error("stopped")) {
    this.#worker.terminate();
    super.stop(reason);
  }
}

/**
 * The worker's end.
 * @param {Methods} methods
 */
export function serve(methods) {
  /** @type {Line<{ load: (name: Asset) => Promise<Bytes> }>} */
  const page = new Line(/** @type {Worker} */ (/** @type {unknown} */ (self)), methods);
  setLoader((name) => page.call("load", name));
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {string} script */
export const scriptUrl = (script) => URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
