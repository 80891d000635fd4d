// The viewer's worker. It holds one file, and turns a view of it into a picture.

import { open } from "../src/file.js";
import { upright, uprightWalk } from "../src/orientation.js";
import { stillPng } from "../src/png.js";
import { admit, durationOf, isAnimation, pictureOf, styleOf } from "../src/showing.js";
import { describe } from "./details.js";
import { asGrey, extent, valueText } from "./levels.js";
import { stackOf } from "./stack.js";

/** @import { ImageFile } from "../src/file.js" */
/** @import { Frame, Samples } from "../src/types.js" */
/** @import { Range } from "./levels.js" */

/**
 * @typedef {object} View
 * @property {number} page Frames that hold one array are one page.
 * @property {number} [slice] Without one, a picture in its colours or an array's first slice.
 * @property {Range | "auto"} [range] Without one, what suits the type.
 */

/** @type {ImageFile} */
let file;
/** @type {ReturnType<typeof stackOf>} */
let stack;
/** @type {{ frame: number, samples: Promise<Samples> } | undefined} */
let held;

/** @param {number} frame */
function samplesOf(frame) {
  if (held?.frame !== frame) held = { frame, samples: file.samples({ frame }) };
  return held.samples;
}

/**
 * @param {Frame} frame
 * @param {boolean} isBoolean
 * @returns {Range | undefined} Nothing for measurements, which rarely fill their type.
 */
function usualRange({ type, layout }, isBoolean) {
  if (isBoolean) return [0, 1];
  return type === "uint8" && layout !== "bands" ? [0, 255] : undefined;
}

/** @param {View} view */
async function render({ page, slice, range }) {
  const { frame: number, band, isBoolean } = stack.locate(page, slice);
  const frame = file.frame(number);
  admit(file, frame.width * frame.height);
  const style = styleOf(file, number);
  if (frame.layout === "bilevel" || frame.layout.startsWith("palette")) range = undefined;
  if (band !== undefined) {
    const samples = await samplesOf(number);
    const chosen = range ?? usualRange(frame, isBoolean) ?? "auto";
    const used = chosen === "auto" ? extent(samples, band, 1, frame.nodata) : chosen;
    const picture = upright(asGrey(samples, band, used, frame.nodata), frame.orientation);
    return { frame, picture, style: { ...style, isGrey: true, colours: {} }, range: used };
  }
  if (frame.layout === "bands") range = undefined; // a colour model, of which a range would show one band
  // A grey that says nothing of its colours is a measurement.
  const isMeasurement = frame.layout === "grey" && frame.type !== "uint8" && !hasColours(style.colours);
  if (range === "auto" || (!range && isMeasurement)) {
    range = extent(await samplesOf(number), 0, frame.bands - Number(frame.layout.endsWith("alpha")), frame.nodata);
  }
  const picture = await pictureOf(file, number, range && [Number(range[0]), Number(range[1])]);
  return { frame, picture, style, range: range ?? (frame.type === "uint8" ? undefined : picture.range) };
}

/** @param {object} colours */
const hasColours = (colours) => Object.values(colours).some((value) => value !== undefined);

/** @param {Frame} frame */
const isSingle = ({ type }) => type === "float32" || type === "float16";

export const methods = {
  /** @param {Blob} blob */
  async open(blob) {
    file = await open(blob);
    stack = stackOf(file);
    return { pages: stack.pages, plays: isAnimation(file) ? file.plays : undefined };
  },

  /** @param {View} view */
  async show(view) {
    const { frame, picture, style, range } = await render(view);
    const source = hasColours(style.colours)
      ? await stillPng(picture, style, false)
      : new ImageData(picture.data, picture.width, picture.height);
    return {
      bitmap: await createImageBitmap(source),
      duration: durationOf(frame),
      axes: stack.axes(view.page),
      slice: stack.locate(view.page, view.slice).slice,
      range: range?.map((value) => valueText(value, isSingle(frame))),
    };
  },

  /** @param {View} view */
  async png(view) {
    const { picture, style } = await render(view);
    return stillPng(picture, style, true);
  },

  /** @param {View} view */
  details: ({ page, slice }) => describe(file, stack.locate(page, slice).frame),

  /**
   * The stored values of a pixel of the upright picture.
   * @param {View} view
   * @param {{ x: number, y: number }} pixel
   */
  async probe({ page, slice }, { x, y }) {
    const { frame: number, band } = stack.locate(page, slice);
    const frame = file.frame(number);
    const { first, across, down } = uprightWalk(frame, frame.orientation);
    const start = (first + x * across + y * down) * frame.bands + (band ?? 0);
    const values = (await samplesOf(number)).data.subarray(start, start + (band === undefined ? frame.bands : 1));
    return [...values].map((value) => valueText(value, isSingle(frame)) + (value === frame.nodata ? " (no data)" : ""));
  },
};
