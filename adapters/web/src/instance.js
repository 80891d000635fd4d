// An instance of shim.c. Each open file has its own, so that the garbage collector can free it.

import { outOfMemory } from "./errors.js";
import { Heap } from "./heap.js";

/** @import { Bytes } from "./types.js" */

const LARGEST_SPARE = 128 << 20; // bytes; a module's memory never shrinks

/** @param {Uint8Array} bytes A C string, and whatever follows it. */
const textOf = (bytes) => String.fromCharCode(...bytes.subarray(0, bytes.indexOf(0)));

/** What one call reported, by the names in nncodec.h. */
export class Answer {
  hasFailed = false;
  /** @type {Partial<Record<string, number[]>>} */
  numbers = {};
  /** @type {Partial<Record<string, Bytes[]>>} */
  spans = {};

  /** @param {string} name */
  number = (name) => this.numbers[name]?.[0] ?? 0;

  /** @param {string} name */
  bytes = (name) => this.spans[name]?.[0];

  /** @param {string} name */
  text = (name) => textOf(this.bytes(name) ?? new Uint8Array(1));
}

/** @type {Map<WebAssembly.Module, Instance>} Fresh memory is slow to touch, and a spare has its tables already. */
const spares = new Map();

export class Instance {
  #module;
  #exports;
  #memory;
  #heap;
  #answer = new Answer();
  /** @type {(number | undefined)[]} Their addresses. */
  #tables = [];

  /** @param {WebAssembly.Module} module */
  static async take(module) {
    const spare = spares.get(module);
    spares.delete(module);
    if (spare) return spare;
    /** @type {Record<string, (...values: number[]) => unknown>} Addresses and sizes arrive as signed numbers. */
    const host = {
      allocate: (_, size) => made.#heap.allocate(size >>> 0),
      release: (_, address) => {
        made.#heap.release(address >>> 0);
      },
      number: (name, value) => (made.#answer.numbers[made.#name(name)] ??= []).push(value),
      bytes: (name, address, size) => (made.#answer.spans[made.#name(name)] ??= []).push(made.copy(address, size)),
    };
    /** @type {Instance} */
    const made = new Instance(module, await WebAssembly.instantiate(module, { host }));
    return made;
  }

  /**
   * @param {WebAssembly.Module} module
   * @param {WebAssembly.Instance} instance
   */
  constructor(module, { exports }) {
    this.#module = module;
    this.#exports = /** @type {Record<string, (...values: number[]) => number>} */ (exports);
    this.#memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    this.#heap = new Heap(this.#memory);
  }

  /** Forget the file. The library has no state but the memory that it was given. */
  giveBack() {
    this.#heap.releaseAllBut(this.#tables.filter((address) => address !== undefined));
    if (this.#memory.buffer.byteLength <= LARGEST_SPARE) spares.set(this.#module, this);
  }

  /**
   * Copy bytes into the module, and give their address.
   * @param {Uint8Array} bytes
   */
  put(bytes) {
    const address = this.#heap.allocate(bytes.length);
    if (!address) throw outOfMemory();
    new Uint8Array(this.#memory.buffer).set(bytes, address);
    return address;
  }

  /**
   * @param {number} format
   * @param {Bytes} table
   */
  setTable(format, table) {
    return this.call("set_table", format, (this.#tables[format] ??= this.put(table)), table.length);
  }

  /**
   * @param {string} name A function of shim.c.
   * @param {number[]} values
   */
  call(name, ...values) {
    const answer = (this.#answer = new Answer());
    try {
      answer.hasFailed = this.#exports[name](...values) !== 0;
      return answer;
    } finally {
      this.#answer = new Answer(); // or the spare would keep the last picture
    }
  }

  /** @param {number} address */
  #name = (address) => textOf(new Uint8Array(this.#memory.buffer, address));

  /**
   * @param {number} address
   * @param {number} size
   */
  copy(address, size) {
    try {
      return new Uint8Array(this.#memory.buffer, address >>> 0, size >>> 0).slice();
    } catch {
      throw outOfMemory();
    }
  }
}
