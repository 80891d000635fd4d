const PAGE = 65536;
const ALIGNMENT = 64; // a cache line

/** The module's allocator. A decoder holds a handful of large blocks, so the first gap that fits will do. */
export class Heap {
  #memory;
  #base;
  /** @type {{ start: number, end: number }[]} In order of address. */
  #blocks = [];

  /** @param {WebAssembly.Memory} memory All that it holds so far is the module's. */
  constructor(memory) {
    this.#memory = memory;
    this.#base = memory.buffer.byteLength;
  }

  /**
   * The address, or 0 if there is no room.
   * @param {number} size
   */
  allocate(size) {
    const length = Math.ceil((size || 1) / ALIGNMENT) * ALIGNMENT;
    let start = this.#base;
    let place = 0;
    while (place < this.#blocks.length && this.#blocks[place].start < start + length) start = this.#blocks[place++].end;
    const lacking = start + length - this.#memory.buffer.byteLength;
    try {
      if (lacking > 0) this.#memory.grow(Math.ceil(lacking / PAGE));
    } catch {
      return 0;
    }
    this.#blocks.splice(place, 0, { start, end: start + length });
    return start;
  }

  /** @param {number} address */
  release(address) {
    this.#blocks = this.#blocks.filter((block) => block.start !== address);
  }

  /** @param {number[]} addresses */
  releaseAllBut(addresses) {
    this.#blocks = this.#blocks.filter((block) => addresses.includes(block.start));
  }
}
