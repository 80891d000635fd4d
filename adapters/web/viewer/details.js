// What the side panel says of a frame, as rows of plain text.

import { isAnimation, profileSpace } from "../src/showing.js";
import { exifRows } from "./exif.js";
import { valueText } from "./levels.js";

/** @import { ImageFile } from "../src/file.js" */
/** @import { Section } from "../src/types.js" */

/** @typedef {[string, string]} Row */

const LONGEST_TEXT = 10_000; // bytes shown of one item
const LAYOUTS = {
  bilevel: "Black and white",
  grey: "Grey",
  "grey-alpha": "Grey with alpha",
  palette: "Palette",
  "palette-alpha": "Palette with alpha",
  rgb: "RGB",
  "rgb-alpha": "RGB with alpha",
  cmyk: "CMYK",
};
const ORIENTATIONS = [
  "mirrored",
  "turned by 180°",
  "flipped",
  "mirrored and turned left",
  "turned right",
  "mirrored and turned right",
  "turned left",
];

/**
 * @param {number} count
 * @param {string} unit
 */
const counted = (count, unit) => `${count.toLocaleString("en")} ${unit}${count === 1 ? "" : "s"}`;

/** @param {number} value */
const rounded = (value) => String(Number(value.toPrecision(3)));

/**
 * @param {ImageFile} file
 * @param {number} frame
 */
export const describe = (file, frame) => ({
  facts: factRows(file, frame),
  metadata: metadataRows(file, frame),
  sections: sectionRows(file, frame),
});

/**
 * @param {[string, string | false | undefined][]} rows
 * @returns {Row[]}
 */
const present = (rows) => rows.flatMap(([name, value]) => (typeof value === "string" ? [[name, value]] : []));

/**
 * @param {ImageFile} file
 * @param {number} number
 */
function factRows(file, number) {
  const [frame, array] = [file.frame(number), file.array(number)];
  const kind = frame.layout === "bands" ? file.colourModel(number) : LAYOUTS[frame.layout];
  const [count, unit] = !kind ? [frame.bands, "sample"] : [1, "pixel"];
  const rate =
    file.frames > 1 ? "" : `\n${rounded((8 * file.size) / (frame.width * frame.height * count))} bits a ${unit}`;
  const plays = file.plays ? `plays ${file.plays === 1 ? "once" : `${file.plays} times`}` : "plays for ever";
  const type = array.isBoolean ? "bool" : frame.type;
  return present([
    ["Format", `${file.format}, ${file.profile} profile`],
    ["Size", `${frame.width} × ${frame.height}`],
    ["Shape", (frame.layout === "bands" || array.frames > 1) && array.shape.join(" × ")],
    ["Samples", kind ? `${kind}, ${type}` : type],
    ["Fidelity", frame.lossless ? "Exact" : "Lossy"],
    ["File", counted(file.size, "byte") + rate],
    ["Frames", file.frames > 1 && `${file.frames.toLocaleString("en")}${isAnimation(file) ? `, ${plays}` : ""}`],
    ["Duration", frame.duration !== undefined && `${frame.duration} ms`],
    ["Tiles", frame.tiles > 1 && frame.tiles.toLocaleString("en")],
    ["Preview", frame.preview && `${frame.preview.width} × ${frame.preview.height}`],
  ]);
}

/**
 * @param {ImageFile} file
 * @param {number} number
 * @returns {Row[]}
 */
function metadataRows(file, number) {
  const { orientation, dpi, aspect, colourKey, nodata, colourSpace, type } = file.frame(number);
  const [icc, exif, xmp, comment] = /** @type {const} */ (["icc", "exif", "xmp", "comment"]).map((item) =>
    file.metadata(item, number),
  );
  return present([
    ["ICC profile", icc && `${profileSpace(icc).trim()}, ${counted(icc.length, "byte")}`],
    ["cICP", colourSpace.cicp?.join(", ")],
    ["sRGB intent", colourSpace.srgb?.toString()],
    ["Gamma", colourSpace.gamma?.toString()],
    ["Chromaticity", colourSpace.chromaticity?.join(", ")],
    ["Orientation", orientation > 1 && `${orientation}: shown ${ORIENTATIONS[orientation - 2]}`],
    ["Resolution", dpi && `${dpi.map((value) => Number(value.toFixed(1))).join(" × ")} dpi`],
    ["Pixel aspect", aspect !== 1 && rounded(aspect)],
    ["Colour key", colourKey?.join(", ")],
    ["No data", nodata !== undefined && valueText(nodata, type === "float32")],
    ["Comment", comment && textOrSize(comment)],
    ["EXIF", exif && counted(exif.length, "byte")],
    ...(exif ? exifRows(exif) : []),
    ["XMP", xmp && textOrSize(xmp)],
    ...[...file.properties(number)].map(
      ([name, value]) => /** @type {Row} */ ([name.slice(0, 200), textOrSize(value)]),
    ),
  ]);
}

/** @param {Uint8Array} bytes */
function textOrSize(bytes) {
  const isCut = bytes.length > LONGEST_TEXT;
  const text = new TextDecoder().decode(bytes.subarray(0, LONGEST_TEXT), { stream: isCut }).replace(/\0$/, "");
  if (/[^\P{Cc}\t\n\r]|\uFFFD/u.test(text)) return counted(bytes.length, "byte");
  return isCut ? `${text}… (${counted(bytes.length, "byte")} in all)` : text;
}

/**
 * The head's sections, and then those of all tiles together, by kind.
 * @param {ImageFile} file
 * @param {number} frame
 * @returns {Row[]}
 */
function sectionRows(file, frame) {
  /** @type {Map<string, { count: number, bytes: number }>} */
  const totals = new Map();
  /** @param {Section} section */
  function add({ kind, size }) {
    const { count = 0, bytes = 0 } = totals.get(kind) ?? {};
    totals.set(kind, { count: count + 1, bytes: bytes + size });
  }
  /** @type {Row[]} */
  const damage = [];
  const { tiles } = file.frame(frame);
  file.sections(frame).forEach(add);
  for (let tile = 0; tile < tiles && !damage.length; tile++) {
    try {
      file.sections(frame, tile).forEach(add);
    } catch {
      damage.push([`Tile ${tile}`, "Damaged"]);
    }
  }
  /** @type {Row[]} */
  const rows = [...totals].map(([kind, { count, bytes }]) => {
    const letter = /[!-~]/.test(kind) ? kind : `0x${kind.charCodeAt(0).toString(16).padStart(2, "0")}`;
    return [`${letter} · ${SECTION_NAMES[kind] ?? "unknown"}${count > 1 ? ` × ${count}` : ""}`, counted(bytes, "byte")];
  });
  return [...rows, ...damage];
}
