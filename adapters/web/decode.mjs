#!/usr/bin/env node
// The conformance runner's decoder: decode.mjs INPUT OUTPUT. Further pairs are decoded in turn, with a line for each.

import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";

import { FormatError, open } from "./src/index.js";

/**
 * @param {string} input
 * @param {string} output
 */
async function convert(input, output) {
  const file = await open(readFileSync(input), { maxMemory: Infinity });
  const target = openSync(output, "w");
  try {
    for (let frame = 0; frame < file.frames; frame++) {
      const { bytes, width, height, bands } = await file.samples({ frame });
      const samples = Buffer.from(bytes.buffer);
      const bits = (8 * bytes.length) / (width * height * bands);
      if (bits === 16 || bits === 32 || bits === 64) samples[/** @type {const} */ (`swap${bits}`)]();
      for (let at = 0; at < samples.length; at += 2 ** 30) writeFileSync(target, samples.subarray(at, at + 2 ** 30));
      writeFileSync(target, (await file.palette(frame)) ?? "");
      await file.check(frame);
    }
  } finally {
    closeSync(target);
    file.close();
  }
}

const paths = process.argv.slice(2);
if (paths.length === 0 || paths.length % 2) {
  console.error("usage: node decode.mjs INPUT OUTPUT [INPUT OUTPUT ...]");
  process.exit(2);
}
for (let at = 0; at < paths.length; at += 2) {
  try {
    await convert(paths[at], paths[at + 1]);
    console.log("ok");
  } catch (error) {
    if (!(error instanceof FormatError)) {
      console.error(String(error));
      process.exit(2);
    }
    console.log(error.code, ...(error.rule ? [error.rule, error.offset] : []));
    console.error(error.message);
    process.exitCode = 1;
  }
}
