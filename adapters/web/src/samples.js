// nncodec.h's sample types as typed arrays.

/** @import { Bytes, SampleArray, SampleType } from "./types.js" */

/** @type {Record<number, SampleType>} By nncodec_sample_type. */
export const SAMPLE_TYPES = {
  0: "uint8", 1: "uint16", 2: "int16", 4: "int8", 5: "uint32", 6: "int32", 7: "uint64", 8: "int64",
  9: "float16", 10: "float32", 11: "float64",
}; // prettier-ignore

const ARRAYS = {
  uint8: Uint8Array, int8: Int8Array, uint16: Uint16Array, int16: Int16Array, uint32: Uint32Array, int32: Int32Array,
  uint64: BigUint64Array, int64: BigInt64Array, float32: Float32Array, float64: Float64Array,
}; // prettier-ignore

/**
 * @param {Bytes} bytes All of their buffer.
 * @param {SampleType} type
 * @returns {SampleArray}
 */
export function samplesOf({ buffer }, type) {
  if (type !== "float16") return new ARRAYS[type](buffer);
  const values = (halves ??= Float32Array.from({ length: 1 << 16 }, (_, bits) => halfValue(bits)));
  const widened = new Float32Array(new Uint16Array(buffer));
  for (let at = 0; at < widened.length; at++) widened[at] = values[widened[at]];
  return widened;
}

/** @type {Float32Array | undefined} Node 20 and older browsers have no Float16Array. */
let halves;

/** @param {number} bits */
function halfValue(bits) {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}
