// The package's entry, for pages, workers and Node.

import { bytesOf, setLoader, successful } from "./assets.js";
import { open } from "./file.js";

/** @import { OpenOptions, RgbaRequest, Source } from "./types.js" */

export { FormatError } from "./errors.js";
export { ImageFile } from "./file.js";
export { toPng } from "./showing.js";
export { open, setLoader };

// Written out, so that bundlers see the files and copy them.
const PLACES = {
  "nncodec.wasm": () => new URL("./nncodec.wasm", import.meta.url),
  "nncodec-cpn.wasm": () => new URL("./nncodec-cpn.wasm", import.meta.url),
  "nncodec-hpca.wasm": () => new URL("./nncodec-hpca.wasm", import.meta.url),
  "cpn-weights.zlib": () => new URL("./cpn-weights.zlib", import.meta.url),
  "hpca-tables.zlib": () => new URL("./hpca-tables.zlib", import.meta.url),
};

setLoader(async (name) => {
  const url = PLACES[name]();
  // No import, which a bundler for browsers would try to resolve.
  if (url.protocol === "file:") return process.getBuiltinModule("node:fs/promises").readFile(url);
  return bytesOf(successful(await fetch(url)));
});

/**
 * Open a file, decode one frame as 8-bit RGBA, and close it.
 * @param {Source} source
 * @param {OpenOptions & RgbaRequest} [options]
 */
export async function decode(source, options) {
  const file = await open(source, options);
  try {
    return await file.rgba(options);
  } finally {
    file.close();
  }
}
