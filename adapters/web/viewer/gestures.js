// Dragging, pinching and the wheel.

/** @import { Stage } from "./stage.js" */

const WHEEL_DOUBLING = 300; // CSS pixels of scrolling that double the scale
const PINCH_DOUBLING = 70; // a touchpad's pinch comes as a wheel with Ctrl, in smaller steps
const WHEEL_LINE = 30; // CSS pixels

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Stage} stage
 * @param {(point: { x: number, y: number }) => void} onPoint
 */
export function followGestures(canvas, stage, onPoint) {
  /** @type {Map<number, { x: number, y: number }>} */
  const fingers = new Map();

  /** @param {MouseEvent} event */
  function pointOf({ clientX, clientY }) {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: (clientX - left) * devicePixelRatio, y: (clientY - top) * devicePixelRatio };
  }

  function grip() {
    const [one, other = one] = fingers.values();
    return { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2, spread: Math.hypot(one.x - other.x, one.y - other.y) };
  }

  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, pointOf(event));
    onPoint(pointOf(event));
  };
  canvas.onpointermove = (event) => {
    if (fingers.has(event.pointerId)) {
      const before = grip();
      fingers.set(event.pointerId, pointOf(event));
      const after = grip();
      if (before.spread && after.spread) stage.zoomBy(after.spread / before.spread, before);
      stage.pan(after.x - before.x, after.y - before.y);
    }
    onPoint(pointOf(event));
  };
  canvas.onpointerup = canvas.onpointercancel = ({ pointerId }) => fingers.delete(pointerId);
  canvas.ondblclick = (event) => {
    stage.zoomBy(2, pointOf(event));
  };
  const onWheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const distance = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE);
    const doubling = event.ctrlKey ? PINCH_DOUBLING : WHEEL_DOUBLING;
    stage.zoomBy(2 ** Math.min(Math.max(-distance / doubling, -1), 1), pointOf(event));
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}
