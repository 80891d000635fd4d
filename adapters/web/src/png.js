// Writing PNG and APNG, which is how a browser is handed colours, transparency and timing all at once.

import { crc32, deflate, store } from "./zlib.js";

/** @import { Bytes, ColourSpace, Rgba } from "./types.js" */

/** @typedef {ColourSpace & { icc?: Bytes }} Colours */
/** @typedef {{ isGrey: boolean, colours: Colours, dpi?: number[] }} Style */
/** @typedef {Style & { hasAlpha: boolean }} Form */
/** @typedef {{ left: number, top: number, width: number, height: number }} Box */

const SIGNATURE = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a];
const LARGEST_NUMBER = 2 ** 31 - 1;
const LONGEST_DELAY_TERM = 65535;
const FRACTION = 100_000; // of gAMA and cHRM
const INCH = 0.0254;
const SUB_FILTER = 1;
const WORTH_DEFLATING = 256; // bytes; starting a stream takes a quarter of a millisecond

/** @param {number[]} values */
function words(...values) {
  const view = new DataView(new ArrayBuffer(4 * values.length));
  for (const [at, value] of values.entries()) view.setUint32(4 * at, Math.min(Math.round(value), LARGEST_NUMBER));
  return new Uint8Array(view.buffer);
}

/** @param {string} text */
const ascii = (text) => new TextEncoder().encode(text);

/**
 * @param {string} name
 * @param {(Bytes | number[])[]} content
 */
function chunk(name, ...content) {
  const parts = [ascii(name), ...content.map((part) => (Array.isArray(part) ? Uint8Array.from(part) : part))];
  const checksum = new DataView(new ArrayBuffer(4));
  checksum.setInt32(0, crc32(parts));
  return [words(parts.reduce((size, part) => size + part.length, -4)), ...parts, checksum];
}

/**
 * @param {{ width: number, height: number }} size
 * @param {Form} form
 */
async function opening({ width, height }, { isGrey, hasAlpha, colours, dpi }) {
  const { cicp, icc, srgb, gamma, chromaticity } = colours;
  const chunks = [chunk("IHDR", words(width, height), [8, (isGrey ? 0 : 2) + (hasAlpha ? 4 : 0), 0, 0, 0])];
  // PNG allows no matrix and only two ranges, and Chromium shows nothing of a file with any other.
  if (cicp?.[2] === 0 && cicp[3] <= 1) chunks.push(chunk("cICP", cicp));
  if (icc) chunks.push(chunk("iCCP", ascii("ICC profile\0\0"), await deflate(icc)));
  else if (srgb !== undefined) chunks.push(chunk("sRGB", [srgb]));
  if (gamma) chunks.push(chunk("gAMA", words(gamma * FRACTION)));
  if (chromaticity) chunks.push(chunk("cHRM", words(...chromaticity.map((value) => value * FRACTION))));
  if (dpi) chunks.push(chunk("pHYs", words(dpi[0] / INCH, dpi[1] / INCH), [1]));
  return [Uint8Array.from(SIGNATURE), ...chunks.flat()];
}

/**
 * A box of the picture as PNG's rows, with only the form's bands.
 * @param {Rgba} picture
 * @param {Box} box
 * @param {Form} form
 * @param {boolean} compress
 */
async function rowsOf(picture, { left, top, width, height }, { isGrey, hasAlpha }, compress) {
  const { data } = picture;
  const bands = (isGrey ? 1 : 3) + Number(hasAlpha);
  const rows = new Uint8Array(height * (1 + width * bands));
  for (let y = 0, at = 0; y < height; y++) {
    rows[at++] = compress ? SUB_FILTER : 0;
    const start = at;
    for (let x = 0, from = 4 * ((top + y) * picture.width + left); x < width; x++, from += 4) {
      rows[at++] = data[from];
      if (!isGrey) {
        rows[at++] = data[from + 1];
        rows[at++] = data[from + 2];
      }
      if (hasAlpha) rows[at++] = data[from + 3];
    }
    if (compress) for (let place = at - 1; place >= start + bands; place--) rows[place] -= rows[place - bands];
  }
  return compress && rows.length > WORTH_DEFLATING ? deflate(rows) : store(rows);
}

/** @param {Rgba} picture */
const wholeOf = ({ width, height }) => ({ left: 0, top: 0, width, height });

/** @param {BlobPart[]} parts */
const finished = (parts) => new Blob([...parts, ...chunk("IEND")], { type: "image/png" });

/**
 * @param {Rgba} picture
 * @param {Style} style
 * @param {boolean} compress
 */
export async function stillPng(picture, style, compress) {
  const form = { ...style, hasAlpha: false };
  for (let at = 3; at < picture.data.length && !form.hasAlpha; at += 4) form.hasAlpha = picture.data[at] < 255;
  const rows = await rowsOf(picture, wholeOf(picture), form, compress);
  return finished([...(await opening(picture, form)), ...chunk("IDAT", rows)]);
}

/**
 * Each frame stores the box that has changed.
 * @param {AsyncIterable<{ picture: Rgba, duration: number }>} frames All of one size; durations in milliseconds.
 * @param {Style} style
 * @param {number} plays
 * @param {(pixels: number) => void} admit Told how many will have been stored so far. It may throw.
 */
export async function animatedPng(frames, style, plays, admit) {
  const form = { ...style, hasAlpha: true };
  /** @type {BlobPart[]} */
  const parts = [];
  /** @type {Rgba | undefined} */
  let before;
  let [count, sequence, stored] = [0, 0, 0];
  for await (const { picture, duration } of frames) {
    const box = before ? changedBox(before, picture) : wholeOf(picture);
    admit((stored += box.width * box.height));
    const rows = await rowsOf(picture, box, form, true);
    const place = words(sequence++, box.width, box.height, box.left, box.top);
    parts.push(...chunk("fcTL", place, delay(duration), [0, 0])); // neither disposed of nor blended
    parts.push(...(before ? chunk("fdAT", words(sequence++), rows) : chunk("IDAT", rows)));
    before = picture;
    count++;
  }
  if (!before) throw new RangeError("an animation needs a frame");
  return finished([...(await opening(before, form)), ...chunk("acTL", words(count, plays)), ...parts]);
}

/**
 * A fraction of a second, as two terms of 16 bits.
 * @param {number} milliseconds
 */
function delay(milliseconds) {
  const unit = [10_000, 1000, 100, 10].find((unit) => (milliseconds * unit) / 1000 <= LONGEST_DELAY_TERM) ?? 1;
  return [Math.round((milliseconds * unit) / 1000), unit].flatMap((term) => [term >> 8, term & 255]);
}

/**
 * At least one pixel.
 * @param {Rgba} before
 * @param {Rgba} after
 * @returns {Box}
 */
function changedBox(before, { data, width, height }) {
  const [old, now] = [new Int32Array(before.data.buffer), new Int32Array(data.buffer)];
  let [left, top, right, bottom] = [width, height, 0, 0];
  for (let y = 0, row = 0; y < height; y++, row += width) {
    let [first, end] = [0, width];
    while (first < width && old[row + first] === now[row + first]) first++;
    if (first === width) continue;
    while (end > right && old[row + end - 1] === now[row + end - 1]) end--;
    [left, top, right, bottom] = [Math.min(left, first), Math.min(top, y), Math.max(right, end), y + 1];
  }
  return bottom ? { left, top, width: right - left, height: bottom - top } : { left: 0, top: 0, width: 1, height: 1 };
}
