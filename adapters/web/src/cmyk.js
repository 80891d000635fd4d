// Ink to sRGB. Browsers apply every other kind of ICC profile, but a PNG holds none for CMYK.

import { inkStages, matrixStage, signature } from "./icc.js";

/** @import { Stage } from "./icc.js" */
/** @import { Bytes, Rgba, Samples } from "./types.js" */

const D50 = [0.9642, 1, 0.8249];
const XYZ_TO_SRGB = [3.13386, -1.61687, -0.49061, -0.97877, 1.91614, 0.03345, 0.07195, -0.22899, 1.40524, 0, 0, 0];
const PERCEPTUAL_BLACK = 0.0034731; // the luminance that version 4 of ICC.1 fixes
const LIGHTEST_BLACK = 0.184; // L* of 50
const LEVELS = 8191; // of linear light, enough to reach every 8-bit value of sRGB

/**
 * With the perceptual intent and black point compensation. Nothing, if the profile is not for CMYK or is damaged.
 * @param {Bytes | undefined} icc
 * @returns {((samples: Samples) => Rgba) | undefined}
 */
export function cmykToRgba(icc) {
  if (!icc) return undefined;
  const view = new DataView(icc.buffer);
  try {
    const table = signature(view, 16) === "CMYK" && inkStages(view);
    if (!table) return undefined;
    const stages = [...table, signature(view, 20) === "Lab " ? decodeLab : decodeXyz];
    const darkest = new Float64Array(4).fill(1);
    for (const stage of stages) stage(darkest);
    const black = view.getUint8(8) >= 4 ? PERCEPTUAL_BLACK : Math.min(darkest[1], LIGHTEST_BLACK);
    const [gain, lift] = [1 / (1 - black), -black / (1 - black)];
    stages.push(matrixStage([gain, 0, 0, 0, gain, 0, 0, 0, gain, ...D50.map((white) => lift * white)]));
    return (samples) => converted(samples, [...stages, matrixStage(XYZ_TO_SRGB)]);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** @type {Stage} */
function decodeLab(values) {
  const y = (100 * values[0] + 16) / 116;
  const [x, z] = [y + (255 * values[1] - 128) / 500, y - (255 * values[2] - 128) / 200];
  values[0] = D50[0] * cubed(x);
  values[1] = cubed(y);
  values[2] = D50[2] * cubed(z);
}

/** @param {number} root */
const cubed = (root) => (root > 6 / 29 ? root * root * root : (108 / 841) * (root - 4 / 29));

/** @type {Stage} */
function decodeXyz(values) {
  for (let band = 0; band < 3; band++) values[band] *= 65535 / 32768;
}

/**
 * @param {Samples} samples
 * @param {Stage[]} stages
 */
function converted({ width, height, type, data: inks }, stages) {
  const encoded = Uint8ClampedArray.from({ length: LEVELS + 1 }, (_, level) => {
    const light = level / LEVELS;
    return 255 * (light > 0.0031308 ? 1.055 * light ** (1 / 2.4) - 0.055 : 12.92 * light);
  });
  const [full, values] = [type === "uint8" ? 255 : 65535, new Float64Array(4)];
  const data = new Uint8ClampedArray(inks.length).fill(255);
  for (let at = 0; at < inks.length; at += 4) {
    let repeats = at > 0;
    for (let ink = 0; ink < 4; ink++) {
      values[ink] = Number(inks[at + ink]) / full;
      repeats &&= inks[at + ink] === inks[at + ink - 4];
    }
    if (!repeats) for (const stage of stages) stage(values);
    for (let band = 0; band < 3; band++) {
      const level = Math.round(LEVELS * Math.min(Math.max(values[band], 0), 1));
      data[at + band] = repeats ? data[at + band - 4] : encoded[level];
    }
  }
  return { width, height, data };
}
