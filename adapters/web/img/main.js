// nncodec-img.js: the script tag. The same file is its own worker.

import { serve } from "../src/remote.js";
import { methods, startDecoders } from "./decoders.js";
import { watch } from "./images.js";

if (typeof document === "undefined") {
  serve(methods);
} else {
  // A module has no currentScript.
  const script = document.currentScript ?? document.querySelector("script[src*='nncodec-img.js']");
  if (!(script instanceof HTMLScriptElement && script.src)) throw new Error("load nncodec-img.js with <script src>");
  startDecoders(new URL(script.src));
  watch(document);
  Object.assign(globalThis, { nncodecWatch: watch });
}
