// The modules and the two trained tables. Each is loaded once, when a file first needs it.

import { inflate } from "./zlib.js";

/** @import { Asset, Bytes, Loader } from "./types.js" */

/** @type {Loader} */
let loader;

/**
 * Say where the package's own files come from. By default they lie beside its script.
 * @param {Loader} load
 */
export function setLoader(load) {
  loader = load;
}

/**
 * Share one attempt among all callers, and try again after one that failed.
 * @template T
 * @param {() => Promise<T>} attempt
 */
export function once(attempt) {
  /** @type {Promise<T> | undefined} */
  let shared;
  return () =>
    (shared ??= attempt().catch((/** @type {unknown} */ error) => {
      shared = undefined;
      throw error;
    }));
}

/**
 * @template T
 * @param {Asset} name
 * @param {(bytes: Bytes) => Promise<T>} prepare
 */
const asset = (name, prepare) =>
  once(async () => {
    try {
      return await prepare(await loader(name));
    } catch (cause) {
      throw new Error(`cannot load ${name}: ${String(cause)}`, { cause });
    }
  });

/** @param {Bytes} bytes */
const compile = (bytes) => WebAssembly.compile(bytes);

// By nncodec_format. Each has what most files of its format need, at about two thirds of the download.
export const smallModules = [asset("nncodec-cpn.wasm", compile), asset("nncodec-hpca.wasm", compile)];
export const wholeModule = asset("nncodec.wasm", compile);

// By nncodec_format. They are stored deflated because few servers compress a type that they do not know.
export const tables = [asset("cpn-weights.zlib", inflate), asset("hpca-tables.zlib", inflate)];

/** @param {Response} response */
export function successful(response) {
  if (!response.ok) throw new Error(`${response.url} gave HTTP status ${response.status}`);
  return response;
}

/** @param {Blob | Response} source */
export const bytesOf = async (source) => new Uint8Array(await source.arrayBuffer());
