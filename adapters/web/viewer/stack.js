// A file as pages, each with axes to move along: the bands of a picture, or all that an array has beside its image.

/** @import { ImageFile } from "../src/file.js" */

/** @typedef {{ name: string, length: number, labels?: string[] }} Axis With labels, position -1 is all bands at once. */

/** @type {Partial<Record<string, string[]>>} */
const BAND_NAMES = {
  "grey-alpha": ["Grey", "Alpha"],
  rgb: ["Red", "Green", "Blue"],
  "rgb-alpha": ["Red", "Green", "Blue", "Alpha"],
  cmyk: ["Cyan", "Magenta", "Yellow", "Black"],
  YCbCr: ["Y", "Cb", "Cr"],
  LAB: ["L*", "a*", "b*"],
  HSV: ["Hue", "Saturation", "Value"],
};

/** @param {ImageFile} file */
export function stackOf(file) {
  /** @type {number[]} Each page's first frame. */
  const starts = [];
  for (let frame = 0; frame < file.frames; frame += framesFrom(frame)) starts.push(frame);

  /** @param {number} frame */
  function framesFrom(frame) {
    try {
      return file.array(frame).frames;
    } catch {
      return 1; // showing this page will report the fault
    }
  }

  /** @param {number} page */
  function pageOf(page) {
    const [array, frame] = [file.array(starts[page]), file.frame(starts[page])];
    const others = [...array.shape.keys()].filter((axis) => !array.imageAxes.includes(axis));
    const slices = others.reduce((product, axis) => product * array.shape[axis], 1);
    const isWhole = slices === frame.bands && others.length <= 1;
    const isPlainGrey = frame.layout === "grey" && (!["uint8", "uint16"].includes(frame.type) || array.isBoolean);
    const kind = (frame.layout === "bands" ? file.colourModel(starts[page]) : undefined) ?? frame.layout;
    return { array, frame, others, kind, isPicture: isWhole && kind !== "bands" && !isPlainGrey };
  }

  /**
   * @param {number} page
   * @returns {Axis[]} The last runs fastest.
   */
  function axes(page) {
    const { array, frame, others, kind, isPicture } = pageOf(page);
    const labels = BAND_NAMES[kind];
    if (isPicture)
      return labels && (frame.type !== "uint8" || frame.layout === "bands")
        ? [{ name: "Band", length: labels.length, labels }]
        : [];
    const letters = new TextDecoder().decode(file.properties(starts[page]).get("axes"));
    /** @param {number} axis */
    const nameOf = (axis) => {
      if (letters.length === array.shape.length) return letters[axis];
      return others.length > 1 ? `Axis ${axis}` : axis === 2 ? "Band" : "Slice";
    };
    return others.map((axis) => ({ name: nameOf(axis), length: array.shape[axis] })).filter(({ length }) => length > 1);
  }

  return {
    pages: starts.length,

    axes,

    /**
     * There is no band where a picture is shown in its colours.
     * @param {number} page
     * @param {number} [slice]
     */
    locate(page, slice) {
      const { array, isPicture } = pageOf(page);
      // The slice may have been chosen on a page of another shape.
      const lengths = slice === undefined ? [] : axes(page).map(({ length }) => length);
      if (!lengths.length || (slice ?? 0) >= lengths.reduce((product, length) => product * length)) slice = undefined;
      let [frame, band] = [starts[page], isPicture ? slice : (slice ?? 0)];
      while (band !== undefined && band >= file.frame(frame).bands) band -= file.frame(frame++).bands;
      return { frame, band, slice, isBoolean: array.isBoolean };
    },
  };
}
