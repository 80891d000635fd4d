// The viewer's script. The same text is its own worker.

import { scriptUrl, serve } from "../src/remote.js";
import { startViewer } from "./app.js";
import { methods } from "./worker.js";

if (typeof document === "undefined") serve(methods);
else startViewer(scriptUrl(document.currentScript?.textContent ?? ""));
