// The table of a printer's ICC profile, from ink to the profile connection space: lut8, lut16 and lutAToB of ICC.1.
// Reading past the end of a damaged profile throws RangeError.

/** @typedef {(value: number) => number} Curve From 0..1 to 0..1. */
/** @typedef {(values: Float64Array) => void} Stage It works in place. */

const INKS = 4;
const PARAMETERS = [1, 3, 4, 5, 7]; // of each kind of parametric curve
const LEGACY_LAB = 65535 / 65280; // lut16 keeps version 2's encoding

/** @param {number} value */
const clamped = (value) => (value > 0 ? Math.min(value, 1) : 0);

/**
 * @param {DataView} view
 * @param {number} at
 */
export const signature = (view, at) => String.fromCharCode(...[0, 1, 2, 3].map((byte) => view.getUint8(at + byte)));

/**
 * The stages of the perceptual table. They leave L, a and b, or X, Y and Z, each encoded from 0 to 1.
 * @param {DataView} view
 * @returns {Stage[] | undefined}
 */
export function inkStages(view) {
  for (let tag = 0, entry = 132; tag < view.getUint32(128); tag++, entry += 12) {
    if (signature(view, entry) !== "A2B0") continue;
    const at = view.getUint32(entry + 4);
    if (view.getUint8(at + 8) !== INKS || view.getUint8(at + 9) !== 3) break;
    const kind = signature(view, at);
    if (kind === "mAB ") return modernStages(view, at);
    if (kind === "mft1" || kind === "mft2") return legacyStages(view, at, kind === "mft1" ? 1 : 2);
  }
  return undefined;
}

/**
 * @param {DataView} view
 * @param {number} at
 * @param {number} size Of an entry, in bytes.
 */
function legacyStages(view, at, size) {
  const [inputs, outputs] = size === 1 ? [256, 256] : [view.getUint16(at + 48), view.getUint16(at + 50)];
  const points = view.getUint8(at + 10);
  const first = at + (size === 1 ? 48 : 52);
  const grid = first + size * INKS * inputs;
  const last = grid + size * 3 * points ** INKS;
  const scale = size === 2 && signature(view, 20) === "Lab " ? LEGACY_LAB : 1;
  const before = [0, 1, 2, 3].map((ink) => sampled(view, first + size * ink * inputs, size, inputs));
  const after = [0, 1, 2].map((band) => sampled(view, last + size * band * outputs, size, outputs, scale));
  return [curveStage(before), gridStage(view, grid, size, [points, points, points, points]), curveStage(after)];
}

/**
 * @param {DataView} view
 * @param {number} at
 */
function modernStages(view, at) {
  const [b, matrix, m, grid, a] = [12, 16, 20, 24, 28].map((field) => view.getUint32(at + field));
  const points = [0, 1, 2, 3].map((ink) => view.getUint8(at + grid + ink));
  return [
    curveStage(curves(view, at + a, INKS)),
    gridStage(view, at + grid + 20, view.getUint8(at + grid + 16), points),
    ...(m ? [curveStage(curves(view, at + m, 3))] : []),
    ...(matrix ? [matrixStage(fixed(view, at + matrix, 12))] : []),
    curveStage(curves(view, at + b, 3)),
  ];
}

/**
 * @param {DataView} view
 * @param {number} at
 * @param {number} count
 */
const fixed = (view, at, count) => Array.from({ length: count }, (_, place) => view.getInt32(at + 4 * place) / 65536);

/**
 * Entries from 0 to 1.
 * @param {DataView} view
 * @param {number} at
 * @param {number} size
 * @param {number} count
 */
function entries(view, at, size, count, scale = 1) {
  if (count < 2 || at + size * count > view.byteLength) throw new RangeError("a table does not fit its profile");
  const read = new Float32Array(count);
  for (let place = 0; place < count; place++) {
    read[place] = scale * (size === 1 ? view.getUint8(at + place) / 255 : view.getUint16(at + 2 * place) / 65535);
  }
  return read;
}

/**
 * @param {Parameters<typeof entries>} place
 * @returns {Curve}
 */
function sampled(...place) {
  const table = entries(...place);
  return (value) => {
    const position = value * (table.length - 1);
    const below = Math.min(Math.floor(position), table.length - 2);
    return table[below] + (position - below) * (table[below + 1] - table[below]);
  };
}

/**
 * @param {DataView} view
 * @param {number} at
 * @param {number} count
 * @returns {Curve[]}
 */
function curves(view, at, count) {
  return Array.from({ length: count }, () => {
    const start = at;
    if (signature(view, start) === "curv") {
      const length = view.getUint32(start + 8);
      at += 12 + 4 * Math.ceil(length / 2);
      if (length > 1) return sampled(view, start + 12, 2, length);
      return parametric(0, [length ? view.getUint16(start + 12) / 256 : 1]);
    }
    const kind = view.getUint16(start + 8);
    at += 12 + 4 * PARAMETERS[kind];
    return parametric(kind, fixed(view, start + 12, PARAMETERS[kind]));
  });
}

/**
 * @param {number} kind
 * @param {number[]} parameters
 * @returns {Curve}
 */
function parametric(kind, [g, a = 1, b = 0, c = 0, d = 0, e = 0, f = 0]) {
  if (kind < 3) return (x) => Math.max(a * x + b, 0) ** g + c;
  return (x) => (x >= d ? (a * x + b) ** g + e : c * x + f);
}

/**
 * @param {Curve[]} each
 * @returns {Stage}
 */
const curveStage = (each) => (values) => {
  for (let band = 0; band < each.length; band++) values[band] = clamped(each[band](clamped(values[band])));
};

/**
 * @param {number[]} terms Three rows, and then an offset for each.
 * @returns {Stage}
 */
export const matrixStage = (terms) => (values) => {
  const [x, y, z] = [values[0], values[1], values[2]];
  for (let row = 0; row < 3; row++) {
    values[row] = terms[3 * row] * x + terms[3 * row + 1] * y + terms[3 * row + 2] * z + terms[9 + row];
  }
};

/**
 * Interpolates as Little CMS does, which matters in a coarse grid: linearly in the first ink, between two tetrahedra
 * whose corners are reached by the other inks in order of their fractions.
 * @param {DataView} view
 * @param {number} at
 * @param {number} size
 * @param {number[]} points On each axis.
 * @returns {Stage}
 */
function gridStage(view, at, size, points) {
  const strides = points.map((_, ink) => points.slice(ink + 1).reduce((product, count) => product * count, 3));
  const table = entries(view, at, size, strides[0] * points[0]);
  const fractions = new Float64Array(INKS);
  /** @param {number} place */
  const entry = (place) => table[place] + fractions[0] * (table[place + strides[0]] - table[place]);
  return (values) => {
    let corner = 0;
    for (let ink = 0; ink < INKS; ink++) {
      const position = values[ink] * (points[ink] - 1);
      const below = Math.min(Math.floor(position), points[ink] - 2);
      fractions[ink] = position - below;
      corner += below * strides[ink];
    }
    for (let band = 0; band < 3; band++) values[band] = entry(corner + band);
    for (let step = 1; step < INKS; step++) {
      let axis = 1;
      for (let ink = 2; ink < INKS; ink++) if (fractions[ink] > fractions[axis]) axis = ink;
      const next = corner + strides[axis];
      for (let band = 0; band < 3; band++)
        values[band] += fractions[axis] * (entry(next + band) - entry(corner + band));
      corner = next;
      fractions[axis] = -1;
    }
  };
}
