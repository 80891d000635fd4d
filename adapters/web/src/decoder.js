// An nncodec_decoder, with its statuses as exceptions. It loads a table or a larger module when the library asks.

import { smallModules, tables, wholeModule } from "./assets.js";
import { FormatError, outOfMemory } from "./errors.js";
import { Instance } from "./instance.js";

/** @import { Answer } from "./instance.js" */
/** @import { ErrorCode } from "./types.js" */

const TABLE_STATUSES = ["needs_cpn_table", "needs_hpca_table"]; // by nncodec_format

/**
 * WebAssembly would silently round and wrap anything else.
 * @param {number} value
 * @param {string} name
 */
export function index(value, name) {
  if (Number.isInteger(value) && value >= 0 && value < 2 ** 31) return value;
  throw new RangeError(`${name} must be a whole number from 0, not ${value}`);
}

/** @param {Answer} answer */
function checked(answer) {
  if (!answer.hasFailed) return answer;
  const [name, rule, message] = ["name", "rule", "message"].map(answer.text);
  if (name === "bad_argument") throw new RangeError(message);
  if (name === "no_memory") throw outOfMemory();
  const code = /** @type {ErrorCode} */ (name);
  throw rule ? new FormatError(code, message, rule, answer.number("offset")) : new FormatError(code, message);
}

/**
 * @param {Instance} instance
 * @param {Uint8Array} bytes
 * @param {number[]} limits Memory and work.
 */
function openIn(instance, bytes, limits) {
  try {
    const [address, size] = [instance.put(bytes), bytes.length];
    return { instance, address, size, limits, description: checked(instance.call("open", address, size, ...limits)) };
  } catch (error) {
    instance.giveBack();
    throw error;
  }
}

export class Decoder {
  /** @type {ReturnType<typeof openIn> | undefined} */
  #opened;
  #isWhole = false;

  /**
   * @param {Uint8Array} bytes
   * @param {number[]} limits
   */
  static async open(bytes, limits) {
    // Only a guess from the signature: any module reads the container, and says if it lacks a layer.
    const module = await smallModules[Number(bytes[1] === "H".charCodeAt(0))]();
    return new Decoder(openIn(await Instance.take(module), bytes, limits));
  }

  /** @param {ReturnType<typeof openIn>} opened */
  constructor(opened) {
    this.#opened = opened;
    this.description = opened.description;
  }

  close() {
    this.#opened?.instance.giveBack();
    this.#opened = undefined;
  }

  /**
   * A call that decodes nothing.
   * @param {string} name
   * @param {number} frame
   * @param {number[]} values
   */
  ask(name, frame, ...values) {
    return checked(this.#open.instance.call(name, index(frame, "frame"), ...values));
  }

  /**
   * @param {string} name
   * @param {number} frame
   * @param {number[]} values
   */
  async work(name, frame, ...values) {
    for (;;) {
      const answer = this.#open.instance.call(name, index(frame, "frame"), ...values);
      const status = answer.hasFailed ? answer.text("name") : "ok";
      if (TABLE_STATUSES.includes(status)) await this.#supplyTable(TABLE_STATUSES.indexOf(status));
      else if (status === "left_out") await this.#moveToWholeModule();
      else return checked(answer);
    }
  }

  get #open() {
    if (!this.#opened) throw new Error("the file is closed");
    return this.#opened;
  }

  /** @param {number} format */
  async #supplyTable(format) {
    const table = await tables[format]();
    checked(this.#open.instance.setTable(format, table));
  }

  async #moveToWholeModule() {
    if (this.#isWhole) throw new Error("nncodec.wasm is not the module of this package");
    const whole = await Instance.take(await wholeModule());
    const { instance, address, size, limits } = this.#open;
    this.#opened = openIn(whole, instance.copy(address, size), limits);
    this.#isWhole = true;
    instance.giveBack();
  }
}
