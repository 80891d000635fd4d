// Joins the page's parts.

import { FormatError } from "../src/errors.js";
import { messageOf } from "../src/remote.js";
import { AxisSliders, RangeFields } from "./controls.js";
import { FileRow } from "./files.js";
import { followGestures } from "./gestures.js";
import { followKeys } from "./keys.js";
import { button, element, fillList, find, input, make } from "./page.js";
import { Session } from "./session.js";
import { Stage } from "./stage.js";

/** @import { Screen } from "./session.js" */

const PAN_STEP = 64; // CSS pixels for an arrow key
const DOWNLOAD_MILLISECONDS = 60_000; // for the browser to take the blob
const PROBLEMS = {
  truncated: "This file is cut short",
  checksum: "This file is damaged",
  malformed: "This is not a valid CPN or HPCA file",
  unsupported: "This file needs a later version of the viewer",
  limit: "This file is too large to show",
};

/** @param {string} workerUrl */
export function startViewer(workerUrl) {
  /** @type {Session} */
  let session;
  /** @type {{ x: number, y: number } | undefined} Where on the canvas the values are read. */
  let pointer;
  const canvas = find("canvas", HTMLCanvasElement);
  const stage = new Stage(canvas, (scale) => {
    button("zoom").textContent = `${scale < 0.1 ? (100 * scale).toPrecision(2) : Math.round(100 * scale)}%`;
  });
  const axes = new AxisSliders((slice) => session.look({ slice }));
  const range = new RangeFields((range) => session.look({ range }));

  /** @type {Screen} */
  const screen = {
    picture(shown) {
      element("problem").hidden = true;
      button("save").disabled = false;
      stage.show(shown.bitmap);
      axes.show(shown.axes, shown.slice);
      range.show(shown.range);
      void readOut();
    },
    details(details) {
      for (const [id, rows] of Object.entries(details)) fillList(id, rows);
    },
    problem(error) {
      clearPicture();
      element("problem-title").textContent =
        error instanceof FormatError ? PROBLEMS[error.code] : "This file could not be shown";
      element("problem-text").textContent = messageOf(error);
      element("problem").hidden = false;
    },
    changed() {
      const { pages, view, isPlaying, isBusy } = session;
      element("frames").hidden = pages < 2;
      element("busy").hidden = !isBusy || isPlaying;
      canvas.ariaBusy = String(isBusy);
      button("play").textContent = isPlaying ? "Pause" : "Play";
      Object.assign(input("frame"), { max: pages - 1, value: view.page });
      input("frame").ariaValueText = element("frame-number").textContent = `${view.page + 1} / ${pages}`;
    },
  };

  function clearPicture() {
    stage.show();
    button("save").disabled = true;
    element("readout").textContent = "";
  }

  async function readOut() {
    const [asked, pixel] = [session, pointer && !session.isPlaying ? stage.pixelAt(pointer) : undefined];
    const values = pixel && (await asked.worker.call("probe", asked.view, pixel).catch(() => undefined));
    if (asked === session)
      element("readout").textContent = values ? `x ${pixel.x}, y ${pixel.y}:  ${values.join(", ")}` : "";
  }

  /** @param {{ x: number, y: number }} point */
  function pointAt(point) {
    pointer = point;
    void readOut();
  }

  async function save() {
    const { name, view, pages, worker } = session;
    const numbers = [pages > 1 ? view.page : undefined, view.slice].filter((number) => number !== undefined);
    const download = `${[name.replace(/\.(cpn|hpca)$/i, ""), ...numbers.map((number) => number + 1)].join("-")}.png`;
    const href = URL.createObjectURL(await worker.call("png", view));
    make("a", { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLISECONDS);
  }

  /** @type {() => void} */
  let closeLast = () => undefined;
  const files = new FileRow((file) => {
    closeLast();
    clearPicture();
    pointer = undefined;
    element("problem").hidden = true;
    element("name").textContent = file.name;
    screen.details({ facts: [], metadata: [], sections: [] });
    axes.show([]);
    range.show();
    session = new Session(file, workerUrl, screen);
    closeLast = () => session.close();
    screen.changed();
  });

  /** @type {(right: number, down: number) => () => void} */
  const pan = (right, down) => () => {
    stage.pan(right * PAN_STEP * devicePixelRatio, down * PAN_STEP * devicePixelRatio);
    pointAt(stage.centre);
  };
  /** @type {(id: string, action: () => void) => () => void} The key then does as the button does. */
  const pressed = (id, action) => {
    button(id).onclick = action;
    return () => button(id).click();
  };
  followKeys({
    "+": pressed("zoom-in", () => stage.stepZoom(1)),
    "=": () => stage.stepZoom(1),
    "-": pressed("zoom-out", () => stage.stepZoom(-1)),
    0: pressed("fit", () => stage.fit()),
    1: pressed("zoom", () => stage.zoomTo(1)),
    arrowleft: pan(1, 0),
    arrowright: pan(-1, 0),
    arrowup: pan(0, 1),
    arrowdown: pan(0, -1),
    " ": pressed("play", () => session.togglePlay()),
    ",": pressed("previous", () => session.turnTo(session.view.page - 1)),
    ".": pressed("next", () => session.turnTo(session.view.page + 1)),
    "[": () => axes.step(-1),
    "]": () => axes.step(1),
    p: () => files.step(-1),
    n: () => files.step(1),
    o: () => button("open").click(),
    s: pressed("save", () => {
      const asked = session;
      save().catch((/** @type {unknown} */ error) => asked === session && screen.problem(error));
    }),
  });
  followGestures(canvas, stage, pointAt);
  input("frame").oninput = () => session.turnTo(input("frame").valueAsNumber);
  files.addSamples();
}
