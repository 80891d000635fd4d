// The picture on the screen. Everything here is in the screen's own pixels, so that a picture's pixels stay sharp.

const LARGEST_SCALE = 256;
const MARGIN = 16; // CSS pixels around a fitted picture
const CHECKER = 8; // CSS pixels
const CHECKER_COLOURS = ["#fff", "#ccc"];

export class Stage {
  #canvas;
  #context;
  #onZoom;
  /** @type {ImageBitmap | undefined} */
  #picture;
  #scale = 1;
  #left = 0;
  #top = 0;
  #isFitted = true;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(scale: number) => void} onZoom
   */
  constructor(canvas, onZoom) {
    const colorSpace = matchMedia("(color-gamut: p3)").matches ? "display-p3" : "srgb";
    const context = canvas.getContext("2d", { colorSpace });
    if (!context) throw new Error("this browser gives no canvas");
    this.#canvas = canvas;
    this.#context = context;
    this.#onZoom = onZoom;
    const observer = new ResizeObserver(([entry]) => {
      // Safari does not tell the exact size, and an emulated screen tells a wrong one.
      const exact = /** @type {Partial<ResizeObserverEntry>} */ (entry).devicePixelContentBoxSize?.[0];
      const [width, height] = [entry.contentRect.width, entry.contentRect.height].map(
        (side) => side * devicePixelRatio,
      );
      const isExact = exact && Math.abs(exact.inlineSize - width) <= 1;
      [canvas.width, canvas.height] = isExact
        ? [exact.inlineSize, exact.blockSize]
        : [Math.round(width), Math.round(height)];
      this.#draw();
    });
    observer.observe(canvas);
  }

  /** @param {ImageBitmap} [picture] One of the same size as the last keeps the zoom and the place. */
  show(picture) {
    this.#isFitted ||= picture?.width !== this.#picture?.width || picture?.height !== this.#picture?.height;
    this.#picture?.close();
    this.#picture = picture;
    this.#draw();
  }

  fit() {
    this.#isFitted = true;
    this.#draw();
  }

  get centre() {
    return { x: this.#canvas.width / 2, y: this.#canvas.height / 2 };
  }

  /**
   * To the next power of two.
   * @param {number} direction
   */
  stepZoom(direction) {
    const power = Math.log2(this.#scale);
    this.zoomTo(2 ** (direction > 0 ? Math.floor(power + 0.01) + 1 : Math.ceil(power - 0.01) - 1));
  }

  /** @param {number} factor */
  zoomBy(factor, fixed = this.centre) {
    this.zoomTo(this.#scale * factor, fixed);
  }

  /** @param {number} scale */
  zoomTo(scale, fixed = this.centre) {
    const factor = Math.min(Math.max(scale, Math.min(this.#fittingScale() / 2, 1)), LARGEST_SCALE) / this.#scale;
    this.#scale *= factor;
    this.pan((fixed.x - this.#left) * (1 - factor), (fixed.y - this.#top) * (1 - factor));
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.#left += right;
    this.#top += down;
    this.#isFitted = false;
    this.#draw();
  }

  /**
   * The picture's pixel at a point of the canvas, if there is one.
   * @param {{ x: number, y: number }} point
   */
  pixelAt(point) {
    const x = Math.floor((point.x - Math.round(this.#left)) / this.#scale);
    const y = Math.floor((point.y - Math.round(this.#top)) / this.#scale);
    const { width = 0, height = 0 } = this.#picture ?? {};
    return x >= 0 && y >= 0 && x < width && y < height ? { x, y } : undefined;
  }

  /** A whole number where it enlarges, so that all pixels are equally wide. */
  #fittingScale() {
    const { width = 1, height = 1 } = this.#picture ?? {};
    const margins = 2 * MARGIN * devicePixelRatio;
    const scale = Math.min((this.#canvas.width - margins) / width, (this.#canvas.height - margins) / height);
    return scale >= 1 ? Math.min(Math.floor(scale), LARGEST_SCALE) : Math.max(scale, Number.EPSILON);
  }

  #draw() {
    const [context, picture, canvas] = [this.#context, this.#picture, this.#canvas];
    context.clearRect(0, 0, canvas.width, canvas.height);
    if (!picture) return;
    if (this.#isFitted) this.#scale = this.#fittingScale();
    const scale = this.#scale;
    this.#left = placed(this.#left, scale * picture.width, canvas.width);
    this.#top = placed(this.#top, scale * picture.height, canvas.height);
    const across = visible(Math.round(this.#left), scale, picture.width, canvas.width);
    const down = visible(Math.round(this.#top), scale, picture.height, canvas.height);
    context.fillStyle = this.#checkers() ?? "";
    context.fillRect(across.at, down.at, across.length, down.length);
    context.imageSmoothingEnabled = scale < 1;
    context.imageSmoothingQuality = "high";
    const part = /** @type {const} */ ([across.first, down.first, across.count, down.count]);
    context.drawImage(picture, ...part, across.at, down.at, across.length, down.length);
    this.#onZoom(scale);
  }

  #checkers() {
    const side = Math.round(CHECKER * devicePixelRatio);
    const tile = new OffscreenCanvas(2 * side, 2 * side);
    const context = tile.getContext("2d");
    for (let square = 0; context && square < 4; square++) {
      context.fillStyle = CHECKER_COLOURS[(square ^ (square >> 1)) & 1];
      context.fillRect(side * (square & 1), side * (square >> 1), side, side);
    }
    return this.#context.createPattern(tile, "repeat");
  }
}

/**
 * Centred if it fits, and otherwise never so far out that more than a margin is empty.
 * @param {number} start
 * @param {number} length
 * @param {number} room
 */
function placed(start, length, room) {
  const margin = MARGIN * devicePixelRatio;
  return length <= room ? (room - length) / 2 : Math.min(Math.max(start, room - length - margin), margin);
}

/**
 * The pixels that show along one axis, and where. Drawing only those keeps the numbers small at any zoom.
 * @param {number} start
 * @param {number} scale
 * @param {number} pixels
 * @param {number} room
 */
function visible(start, scale, pixels, room) {
  const first = Math.max(Math.floor(-start / scale), 0);
  const count = Math.min(Math.ceil((room - start) / scale), pixels) - first;
  return { first, count, at: Math.round(start + first * scale), length: Math.max(Math.round(count * scale), 1) };
}
