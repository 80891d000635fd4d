// How a file looks on a screen: upright, in its own colours, and with its own timing.

import { cmykToRgba } from "./cmyk.js";
import { FormatError } from "./errors.js";
import { kibibytes } from "./file.js";
import { upright, uprightWalk } from "./orientation.js";
import { animatedPng, stillPng } from "./png.js";

/** @import { ImageFile } from "./file.js" */
/** @import { Style } from "./png.js" */
/** @import { Frame, Rgba } from "./types.js" */

// Showing costs more than decoding: a pixel is held five times on its way to the screen. Like the decoder's limits, these
// are for each KiB of the file.
const STORED_PIXELS = 2 ** 25; // of a frame, or in all the boxes of an animation that change
const COMPARED_PIXELS = 2 ** 28; // in all its frames

// Browsers play a frame of 10 ms or less for 100 ms. Old GIFs rely on that where they give no time at all.
const SHORTEST_DURATION = 11;
const DEFAULT_DURATION = 100;

/** @param {Frame} frame */
export const durationOf = (frame) => frame.duration || DEFAULT_DURATION;

/** @param {ImageFile} file */
export const isAnimation = (file) => file.frames > 1 && file.frame().duration !== undefined;

/**
 * @param {ImageFile} file
 * @param {number} pixels
 */
export function admit(file, pixels, limit = STORED_PIXELS) {
  if (pixels <= limit * kibibytes(file.size)) return;
  const [shown, size] = [pixels, file.size].map((count) => count.toLocaleString("en"));
  throw new FormatError("limit", `limit: ${shown} pixels are too many to show for a file of ${size} bytes`);
}

/**
 * What a PNG of the frame needs beside its pixels.
 * @param {ImageFile} file
 * @param {number} number
 * @returns {Style}
 */
export function styleOf(file, number) {
  const frame = file.frame(number);
  const model = frame.layout === "bands" && file.colourModel(number);
  const isGrey = !model && ["bilevel", "grey", "grey-alpha", "bands"].includes(frame.layout);
  const icc = file.metadata("icc", number);
  const space = icc && frame.layout !== "cmyk" && model !== "LAB" ? profileSpace(icc) : undefined;
  return {
    isGrey: isGrey && space !== "RGB ", // only an RGB PNG can hold such a profile
    colours: { ...frame.colourSpace, icc: space === "RGB " || (isGrey && space === "GRAY") ? icc : undefined },
    dpi: frame.orientation < 5 ? frame.dpi : frame.dpi?.reverse(),
  };
}

/** @param {Uint8Array} icc */
export const profileSpace = (icc) => String.fromCharCode(...icc.subarray(16, 20));

/**
 * The frame upright, for a PNG of `styleOf`.
 * @param {ImageFile} file
 * @param {number} frame
 * @param {[number, number]} [range]
 * @returns {Promise<Rgba>}
 */
export async function pictureOf(file, frame, range) {
  const { width, height, layout, orientation } = file.frame(frame);
  admit(file, width * height);
  const convert = layout === "cmyk" && !range ? cmykToRgba(file.metadata("icc", frame)) : undefined;
  return upright(convert ? convert(await file.samples({ frame })) : await file.rgba({ frame, range }), orientation);
}

/**
 * The file as a PNG of 8 bits, or an APNG: upright, with its colour profile, timing and number of plays.
 * @param {ImageFile} file
 * @param {object} [options]
 * @param {number} [options.frame] Only this frame. By default an animation is whole, and of pages it is the first.
 * @param {boolean} [options.compress] `false` is much quicker for a still picture that is only to be shown.
 */
export async function toPng(file, { frame, compress = true } = {}) {
  if (frame !== undefined || !isAnimation(file)) {
    return stillPng(await pictureOf(file, frame ?? 0), styleOf(file, frame ?? 0), compress);
  }
  const frames = Array.from({ length: file.frames }, (_, number) => file.frame(number));
  const least = file.width * file.height;
  const pixels = frames.reduce((sum, { width, height }) => sum + Math.max(width * height, least), 0);
  admit(file, pixels, COMPARED_PIXELS);
  const style = styleOf(file, 0);
  if (
    style.isGrey &&
    frames.some(({ layout }, at) => layout !== frames[0].layout || (layout === "bands" && file.colourModel(at)))
  ) {
    Object.assign(style, { isGrey: false, colours: frames[0].colourSpace });
  }
  return animatedPng(timedPictures(file, frames.map(durationOf)), style, file.plays, (stored) => admit(file, stored));
}

/**
 * A frame too short for a browser gives its time to the next, so that the whole takes as long.
 * @param {ImageFile} file
 * @param {number[]} durations
 */
async function* timedPictures(file, durations) {
  const size = uprightWalk(file, file.frame().orientation);
  let duration = 0;
  for (const [frame, own] of durations.entries()) {
    duration += own;
    if (duration < SHORTEST_DURATION && frame < durations.length - 1) continue;
    const picture = await pictureOf(file, frame);
    yield { picture: fitted(picture, size), duration: Math.max(duration, SHORTEST_DURATION) };
    duration = 0;
  }
}

/**
 * Cut or padded at the right and the bottom.
 * @param {Rgba} picture
 * @param {{ width: number, height: number }} size
 */
function fitted(picture, { width, height }) {
  if (picture.width === width && picture.height === height) return picture;
  const data = new Uint8ClampedArray(4 * width * height);
  for (let y = 0; y < Math.min(height, picture.height); y++) {
    const start = 4 * y * picture.width;
    data.set(picture.data.subarray(start, start + 4 * Math.min(width, picture.width)), 4 * y * width);
  }
  return { width, height, data };
}
