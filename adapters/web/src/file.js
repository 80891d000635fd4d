// An open file: nncodec.h's calls, in JavaScript's terms.

import { bytesOf, successful } from "./assets.js";
import { Decoder, index } from "./decoder.js";
import { FormatError } from "./errors.js";
import { upright } from "./orientation.js";
import { SAMPLE_TYPES, samplesOf } from "./samples.js";

/** @import * as types from "./types.js" */

// Half of what the C library allows for each KiB of a file: here a picture is copied out, and steps take longer.
const MEMORY_FOR_A_KIB = 448 * 2 ** 20;
const WORK_FOR_A_KIB = 1e9;

/** @type {types.Layout[]} By nncodec_layout. */
const LAYOUTS = ["bilevel", "grey", "grey-alpha", "palette", "palette-alpha", "rgb", "rgb-alpha", "cmyk", "bands"];
/** @type {(types.ColourModel | undefined)[]} By nncodec_colour_model. */
const MODELS = [undefined, "YCbCr", "LAB", "HSV"];
const ITEMS = { icc: "i", exif: "e", xmp: "x", comment: "c" };
const [STORED, RGBA8] = [0, 1];
const HEAD = -1;

/**
 * Check a file's structure, and decode nothing yet.
 * @param {types.Source} source
 * @param {types.OpenOptions} [options]
 */
export async function open(source, { maxMemory } = {}) {
  if (maxMemory !== undefined && !(maxMemory >= 1)) throw new RangeError("maxMemory must be a number of bytes");
  const bytes = await read(source);
  const allowed = kibibytes(bytes.length) * MEMORY_FOR_A_KIB;
  const work = (Math.max(allowed, maxMemory ?? 0) / MEMORY_FOR_A_KIB) * WORK_FOR_A_KIB;
  maxMemory ??= allowed;
  return new ImageFile(await Decoder.open(bytes, [maxMemory, work]), bytes.length, maxMemory);
}

/**
 * What a file may cost grows with this.
 * @param {number} size
 */
export const kibibytes = (size) => Math.max(size / 1024, 1);

/** @param {types.Source} source */
async function read(source) {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (typeof source === "object" && "byteLength" in source) return new Uint8Array(source);
  if (typeof source === "object" && "arrayBuffer" in source)
    return bytesOf("ok" in source ? successful(source) : source);
  throw new TypeError("give a file's bytes, a Blob or a Response");
}

/** Frames, tiles and bands count from 0. Whatever a method gives is the caller's to keep. */
export class ImageFile {
  #decoder;
  #maxMemory;

  /**
   * Use `open`.
   * @param {Decoder} decoder
   * @param {number} size
   * @param {number} maxMemory
   */
  constructor(decoder, size, maxMemory) {
    const { number } = decoder.description;
    this.#decoder = decoder;
    this.#maxMemory = maxMemory;
    this.format = /** @type {const} */ (["CPN", "HPCA"])[number("format")];
    this.profile = /** @type {const} */ (["paper", "main"])[number("profile")];
    /** In bytes. */
    this.size = size;
    /** Of the first frame, as stored. */
    this.width = number("width");
    this.height = number("height");
    this.frames = number("frames");
    /** How many times an animation plays, or 0 for ever. */
    this.plays = number("plays");
  }

  /** Let the next file use this one's memory. Otherwise the garbage collector frees it. */
  close() {
    this.#decoder.close();
  }

  /** @returns {types.Frame} */
  frame(frame = 0) {
    const { number, numbers, bytes } = this.#decoder.ask("frame", frame);
    const [type, nodata] = [SAMPLE_TYPES[number("sample_type")], bytes("nodata")];
    const { gamma, chromaticity, srgb, cicp } = numbers;
    return {
      width: number("width"),
      height: number("height"),
      bands: number("bands"),
      type,
      layout: LAYOUTS[number("layout")],
      tiles: number("tiles"),
      orientation: number("orientation"),
      duration: number("duration") < 0 ? undefined : number("duration") / 1000,
      lossless: Boolean(number("is_exact")),
      buildsOnPrevious: Boolean(number("builds_on_previous")),
      preview: number("preview_width")
        ? { width: number("preview_width"), height: number("preview_height") }
        : undefined,
      dpi: number("dpi") ? numbers.dpi : undefined,
      aspect: number("aspect"),
      colourKey: numbers.colour_key,
      nodata: nodata && samplesOf(nodata, type)[0],
      colourSpace: { gamma: gamma?.[0], chromaticity, srgb: srgb?.[0], cicp },
    };
  }

  /**
   * The array that a frame is part of.
   * @returns {types.ArrayLayout}
   */
  array(frame = 0) {
    const { number, numbers } = this.#decoder.ask("array", frame);
    return {
      shape: numbers.shape ?? [],
      imageAxes: [number("row_axis"), number("column_axis")],
      firstFrame: number("first_frame"),
      frames: number("frames"),
      isBoolean: Boolean(number("is_boolean")),
    };
  }

  /** @param {"icc" | "exif" | "xmp" | "comment"} item */
  metadata(item, frame = 0) {
    if (!Object.hasOwn(ITEMS, item)) throw new RangeError(`the items are ${Object.keys(ITEMS).join(", ")}`);
    return this.#decoder.ask("metadata", frame, ITEMS[item].charCodeAt(0)).bytes("content");
  }

  /** Named values, such as "text/Title". */
  properties(frame = 0) {
    const { name = [], value = [] } = this.#decoder.ask("properties", frame).spans;
    const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
    return new Map(name.map((bytes, at) => [utf8.decode(bytes), value[at]]));
  }

  /** What three plain bands of uint8 are, if the properties say. */
  colourModel(frame = 0) {
    return MODELS[this.#decoder.ask("model", frame).number("model")];
  }

  /**
   * The sections of a frame's head, or of one of its tiles.
   * @param {number} [tile]
   * @returns {types.Section[]}
   */
  sections(frame = 0, tile) {
    const { numbers } = this.#decoder.ask("sections", frame, tile === undefined ? HEAD : index(tile, "tile"));
    const { kind = [], offset = [], size = [] } = numbers;
    return kind.map((code, at) => ({ kind: String.fromCharCode(code), offset: offset[at], size: size[at] }));
  }

  /** Red, green, blue and alpha for each entry, if the frame has a palette. */
  async palette(frame = 0) {
    return (await this.#decoder.work("palette", frame)).bytes("palette");
  }

  /**
   * A frame as stored. Frames may be asked for in any order, and stepping forward decodes each once.
   * @param {types.SampleRequest} [request]
   * @returns {Promise<types.Samples>}
   */
  async samples(request = {}) {
    const { bands, type } = this.frame(request.frame);
    const { width, height, bytes } = await this.#decode(STORED, request);
    if (type === "float16") this.#admitCopy(bytes, 2 * bytes.length);
    return { width, height, bands, type, data: samplesOf(bytes, type), bytes };
  }

  /**
   * A frame as 8-bit RGBA that is not premultiplied, with its palette and colour key applied.
   * @param {types.RgbaRequest} [request]
   * @returns {Promise<types.Rgba>}
   */
  async rgba(request = {}) {
    // The library tells band 0 from its default only by a range.
    if (request.band === 0 && !request.range && this.colourModel(request.frame))
      request = { ...request, range: [0, 255] };
    const orientation = request.upright ? this.frame(request.frame).orientation : 1;
    const { width, height, bytes, range } = await this.#decode(RGBA8, request);
    if (orientation !== 1) this.#admitCopy(bytes, bytes.length);
    return upright({ width, height, data: new Uint8ClampedArray(bytes.buffer), range }, orientation);
  }

  /** Check what decoding a frame passes over. A file is valid if this and `samples` succeed for every frame. */
  async check(frame = 0) {
    await this.#decoder.work("check", frame);
  }

  /**
   * `maxMemory` is what the decoder may hold, and as much again may lie outside it.
   * @param {types.Bytes} decoded
   * @param {number} size
   */
  #admitCopy(decoded, size) {
    if (2 * decoded.length + size <= 2 * this.#maxMemory) return;
    throw new FormatError("limit", "limit: converting this picture needs more memory than maxMemory allows");
  }

  /**
   * @param {number} output
   * @param {types.RgbaRequest} request
   */
  async #decode(output, { frame = 0, box, preview = false, band = 0, range = [0, 0] }) {
    const [left, top, right, bottom] = box ? [0, 1, 2, 3].map((side) => index(box[side], "box")) : [0, 0, 0, 0];
    if (box && (right <= left || bottom <= top)) throw new RangeError("box must hold at least one pixel");
    const values = [output, Number(preview), left, top, right - left, bottom - top, index(band, "band"), ...range];
    const { number, bytes } = await this.#decoder.work("decode", frame, ...values);
    const used = /** @type {[number, number]} */ ([number("low"), number("high")]);
    return {
      width: number("width"),
      height: number("height"),
      range: used,
      bytes: bytes("pixels") ?? new Uint8Array(),
    };
  }
}
