// One band of any type as grey. The library's own mapping takes doubles, which cannot tell large 64-bit ids apart, and
// would decode the frame again for each slice and range.

/** @import { Rgba, Samples } from "../src/types.js" */

/** @typedef {number | bigint} Value */
/** @typedef {[Value, Value]} Range The values that are black and white. */

/**
 * The least and the greatest finite value in some bands.
 * @param {Samples} samples
 * @param {number} first
 * @param {number} count
 * @param {Value} [nodata]
 * @returns {Range}
 */
export function extent({ data, bands }, first, count, nodata) {
  /** @type {Range} */
  let [low, high] = [Infinity, -Infinity];
  for (let pixel = first; pixel < data.length; pixel += bands) {
    for (let at = pixel; at < pixel + count; at++) {
      const value = data[at];
      if (value === nodata || value === Infinity || value === -Infinity) continue;
      if (value < low) low = value;
      if (value > high) high = value;
    }
  }
  return low <= high ? [low, high] : [0, 1];
}

/**
 * NaN and nodata are transparent.
 * @param {Samples} samples
 * @param {number} band
 * @param {Range} range
 * @param {Value} [nodata]
 * @returns {Rgba}
 */
export function asGrey({ data: values, bands, width, height }, band, [low, high], nodata) {
  const above = distanceFrom(low);
  const span = above(high);
  const data = new Uint8ClampedArray(4 * width * height);
  for (let at = 0, from = band; at < data.length; at += 4, from += bands) {
    const value = values[from];
    if (value === nodata || Number.isNaN(value)) continue;
    data[at] = data[at + 1] = data[at + 2] = Math.floor(255 * (above(value) / span) + 0.5);
    data[at + 3] = 255;
  }
  return { width, height, data };
}

/**
 * Half of it, as the whole may be too large for a double.
 * @param {Value} origin
 * @returns {(value: Value) => number}
 */
function distanceFrom(origin) {
  const half = Number(origin) / 2;
  return (value) =>
    typeof value === "bigint" && typeof origin === "bigint" ? Number(value - origin) / 2 : Number(value) / 2 - half;
}

/**
 * With no more digits than it takes to tell the value from its neighbours of 32 bits, where it is one.
 * @param {Value} value
 */
export function valueText(value, isSingle = false) {
  for (let digits = 1; isSingle && digits <= 9; digits++) {
    const short = Number(Number(value).toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(value);
}

/**
 * @param {string} text
 * @returns {Value | undefined}
 */
export function parseValue(text) {
  if (/^\s*-?\d{1,20}\s*$/.test(text)) return BigInt(text);
  return text.trim() && Number.isFinite(Number(text)) ? Number(text) : undefined;
}
