// The EXIF tags that people look for, above all those that tell who, when and where.

/** @import { Row } from "./details.js" */

/** @typedef {{ [tag: number]: string | Names | undefined }} Names A table stands for a pointer to another directory. */

/** @type {Names} */
const NAMES = {
  0x010e: "Description",
  0x010f: "Make",
  0x0110: "Model",
  0x0131: "Software",
  0x0132: "Changed",
  0x013b: "Artist",
  0x8298: "Copyright",
  0x8769: {
    0x829a: "Exposure, s",
    0x829d: "F-number",
    0x8827: "ISO",
    0x9003: "Taken",
    0x920a: "Focal length",
    0xa430: "Owner",
    0xa431: "Serial number",
    0xa434: "Lens",
  },
  0x8825: { 1: "GPS N or S", 2: "GPS latitude", 3: "GPS E or W", 4: "GPS longitude", 6: "GPS altitude" },
};
const [ASCII, SHORT, RATIONAL] = [2, 3, 5];
const MOST_ROWS = 64;
const LONGEST_TEXT = 1000;
const MOST_NUMBERS = 3;

/**
 * As many as can be read.
 * @param {Uint8Array} exif
 */
export function exifRows(exif) {
  const tiff = exif.subarray(exif[0] === "E".charCodeAt(0) ? "Exif\0\0".length : 0);
  const view = new DataView(tiff.buffer, tiff.byteOffset, tiff.length);
  const isLittle = tiff[0] === "I".charCodeAt(0);
  const short = (/** @type {number} */ at) => view.getUint16(at, isLittle);
  const long = (/** @type {number} */ at) => view.getUint32(at, isLittle);
  /** @type {Row[]} */
  const rows = [];
  const followed = new Set();

  /** @param {number} entry */
  function valueOf(entry) {
    const [type, count] = [short(entry + 2), long(entry + 4)];
    if (type === SHORT) return String(short(entry + 8));
    const at = type === ASCII && count <= 4 ? entry + 8 : long(entry + 8);
    const text = tiff.subarray(at, at + Math.min(count, LONGEST_TEXT));
    if (type === ASCII) return new TextDecoder().decode(text).split("\0")[0].trim();
    const length = type === RATIONAL ? Math.min(count, MOST_NUMBERS) : 0;
    const ratios = Array.from({ length }, (_, place) => long(at + 8 * place) / long(at + 8 * place + 4));
    return ratios.map((ratio) => Number(ratio.toPrecision(6))).join(", ");
  }

  /**
   * @param {number} start
   * @param {Names} names
   */
  function list(start, names) {
    followed.add(names);
    for (let entry = start + 2; entry < start + 2 + 12 * short(start) && rows.length < MOST_ROWS; entry += 12) {
      const name = names[short(entry)];
      if (typeof name === "string") rows.push([name, valueOf(entry)]);
      else if (name && !followed.has(name)) list(long(entry + 8), name);
    }
  }

  try {
    list(long(4), NAMES);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  return rows.filter(([, value]) => value);
}
