// zlib streams and the CRC of PNG. The platform deflates, but it has no level 0 and shows no checksum.

/** @import { Bytes } from "./types.js" */

const STORED_BLOCK = 65535;
const ADLER_MODULUS = 65521;
const ADLER_RUN = 3800; // the sums of so many bytes stay below 2 ** 31

/**
 * @param {Bytes} bytes
 * @param {CompressionStream | DecompressionStream} stream
 */
async function through(bytes, stream) {
  const writer = stream.writable.getWriter();
  /** @type {Bytes[]} */
  const parts = [];
  const read = async () => {
    const reader = stream.readable.getReader();
    for (let next; !(next = await reader.read()).done;) parts.push(next.value);
  };
  await Promise.all([read(), writer.write(bytes), writer.close()]);
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

/** @param {Bytes} bytes */
export const inflate = (bytes) => through(bytes, new DecompressionStream("deflate"));

/** @param {Bytes} bytes */
export const deflate = (bytes) => through(bytes, new CompressionStream("deflate"));

/**
 * A zlib stream that is not compressed. Deflating a photo takes longer than decoding it.
 * @param {Bytes} bytes
 */
export function store(bytes) {
  const stream = new Uint8Array(6 + 5 * Math.ceil(bytes.length / STORED_BLOCK) + bytes.length);
  const view = new DataView(stream.buffer);
  stream.set([0x78, 0x01]);
  for (let start = 0, at = 2; start < bytes.length; start += STORED_BLOCK, at += 5 + STORED_BLOCK) {
    const block = bytes.subarray(start, start + STORED_BLOCK);
    stream[at] = Number(start + block.length === bytes.length);
    view.setUint16(at + 1, block.length, true);
    view.setUint16(at + 3, ~block.length, true);
    stream.set(block, at + 5);
  }
  view.setUint32(stream.length - 4, adler32(bytes));
  return stream;
}

/** @param {Bytes} bytes */
function adler32(bytes) {
  let low = 1;
  let high = 0;
  for (let at = 0; at < bytes.length; low %= ADLER_MODULUS, high %= ADLER_MODULUS) {
    for (const end = Math.min(at + ADLER_RUN, bytes.length); at < end; at++) {
      low = (low + bytes[at]) | 0;
      high = (high + low) | 0;
    }
  }
  return (high << 16) | low;
}

// Entry 256 n + b is the remainder of byte b and then n zeros.
const CRC = Int32Array.from({ length: 1024 }, (_, index) => {
  let crc = index & 255;
  for (let bits = 8 + 8 * (index >> 8); bits > 0; bits--) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

/** @param {Bytes[]} parts */
export function crc32(parts) {
  let crc = -1;
  for (const part of parts) {
    const view = new DataView(part.buffer, part.byteOffset, part.length);
    let at = 0;
    for (; at + 4 <= part.length; at += 4) {
      crc ^= view.getInt32(at, true);
      crc = CRC[768 + (crc & 255)] ^ CRC[512 + ((crc >> 8) & 255)] ^ CRC[256 + ((crc >> 16) & 255)] ^ CRC[crc >>> 24];
    }
    for (; at < part.length; at++) crc = (crc >>> 8) ^ CRC[(crc ^ part[at]) & 255];
  }
  return ~crc;
}
