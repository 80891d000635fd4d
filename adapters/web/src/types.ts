// The shapes that the package takes and gives. This file holds no code.

export type Bytes = Uint8Array<ArrayBuffer>;

/** A whole file. */
export type Source = ArrayBuffer | ArrayBufferView | Blob | Response;

/** The files of the package that it loads when it first needs them. */
export type Asset = "nncodec.wasm" | "nncodec-cpn.wasm" | "nncodec-hpca.wasm" | "cpn-weights.zlib" | "hpca-tables.zlib";
export type Loader = (name: Asset) => Promise<Bytes>;

export type ErrorCode = "truncated" | "checksum" | "malformed" | "unsupported" | "limit";

export type SampleType =
  "uint8" | "int8" | "uint16" | "int16" | "uint32" | "int32" | "uint64" | "int64" | "float16" | "float32" | "float64";

export type Layout =
  "bilevel" | "grey" | "grey-alpha" | "palette" | "palette-alpha" | "rgb" | "rgb-alpha" | "cmyk" | "bands";

export type ColourModel = "YCbCr" | "LAB" | "HSV";

export type SampleArray =
  | Uint8Array
  | Int8Array
  | Uint16Array
  | Int16Array
  | Uint32Array
  | Int32Array
  | BigUint64Array
  | BigInt64Array
  | Float32Array
  | Float64Array;

export interface OpenOptions {
  /**
   * The bytes that the decoder may hold, and work in proportion. `Infinity` lifts both limits. By default each KiB of
   * the file, and any smaller file, may cost 448 MiB and about a second, which no real picture comes near.
   */
  maxMemory?: number;
}

/** As PNG's chunks gAMA, cHRM, sRGB and cICP. */
export interface ColourSpace {
  gamma?: number;
  /** x and y of white, red, green and blue. */
  chromaticity?: number[];
  srgb?: number;
  cicp?: number[];
}

export interface Frame {
  width: number;
  height: number;
  bands: number;
  type: SampleType;
  layout: Layout;
  tiles: number;
  /** EXIF's, from 1 (upright) to 8. */
  orientation: number;
  /** In milliseconds. A page has none. */
  duration?: number;
  /** The encoder's word that nothing was lost. */
  lossless: boolean;
  buildsOnPrevious: boolean;
  preview?: { width: number; height: number };
  /** Across and down. */
  dpi?: number[];
  /** A pixel's width over its height. */
  aspect: number;
  /** The grey, or the red, green and blue, that is transparent. */
  colourKey?: number[];
  /** The value that marks a missing sample. */
  nodata?: number | bigint;
  colourSpace: ColourSpace;
}

/** An array of any rank. Its slices, with the last of the other axes running fastest, are the bands of its frames. */
export interface ArrayLayout {
  shape: number[];
  /** The axes of the rows and the columns. */
  imageAxes: [number, number];
  firstFrame: number;
  frames: number;
  isBoolean: boolean;
}

export interface Section {
  /** Usually a letter. */
  kind: string;
  /** In the file, counting the kind, the length and the checksum. */
  offset: number;
  size: number;
}

export interface SampleRequest {
  /** Default: 0. */
  frame?: number;
  /** Left, top, right and bottom, as in Pillow, before any turning. Only the tiles under it are read. */
  box?: [number, number, number, number];
  /** Decode the frame's preview in its place. */
  preview?: boolean;
}

export interface RgbaRequest extends SampleRequest {
  /** Which one to show as grey, for the layout "bands". Default: 0, or the colours of a `colourModel` if no range is given. */
  band?: number;
  /** The values that become 0 and 255. */
  range?: [number, number];
  /** Apply the frame's orientation. */
  upright?: boolean;
}

export interface Samples {
  width: number;
  height: number;
  bands: number;
  type: SampleType;
  /** Row by row, with the bands of a pixel together. float16 is widened to a Float32Array. */
  data: SampleArray;
  /** The samples bit for bit, least significant byte first. */
  bytes: Bytes;
}

/** For `new ImageData`. No colour profile has been applied. */
export interface Rgba {
  width: number;
  height: number;
  data: Uint8ClampedArray<ArrayBuffer>;
  /** The values that became 0 and 255. */
  range?: [number, number];
}
