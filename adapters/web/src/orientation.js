/** @import { Rgba } from "./types.js" */

/**
 * How to walk the stored pixels to meet them upright: the size then, the first pixel, and the steps across and down.
 * @param {{ width: number, height: number }} stored
 * @param {number} orientation EXIF's.
 */
export function uprightWalk({ width, height }, orientation) {
  const isMirrored = [2, 3, 7, 8].includes(orientation);
  const isFlipped = [3, 4, 6, 7].includes(orientation);
  const first = (isMirrored ? width - 1 : 0) + (isFlipped ? (height - 1) * width : 0);
  const [column, row] = [isMirrored ? -1 : 1, isFlipped ? -width : width];
  return orientation < 5
    ? { width, height, first, across: column, down: row }
    : { width: height, height: width, first, across: row, down: column };
}

/**
 * @param {Rgba} picture
 * @param {number} orientation
 * @returns {Rgba}
 */
export function upright(picture, orientation) {
  if (orientation === 1) return picture;
  const { width, height, first, across, down } = uprightWalk(picture, orientation);
  const [stored, turned] = [new Int32Array(picture.data.buffer), new Int32Array(width * height)];
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0, from = first + y * down; x < width; x++, from += across) turned[at++] = stored[from];
  }
  return { ...picture, width, height, data: new Uint8ClampedArray(turned.buffer) };
}
