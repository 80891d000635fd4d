// The sliders for bands and slices, and the fields for the range.

import { parseValue } from "./levels.js";
import { button, element, input, make } from "./page.js";

/** @import { Range } from "./levels.js" */
/** @import { Axis } from "./stack.js" */

export class AxisSliders {
  #onMoved;
  #described = "";
  /** @type {HTMLInputElement[]} */
  #sliders = [];

  /** @param {(slice: number | undefined) => void} onMoved */
  constructor(onMoved) {
    this.#onMoved = onMoved;
  }

  /**
   * @param {Axis[]} axes The same again keep their positions.
   * @param {number} [slice]
   */
  show(axes, slice) {
    if (this.#described === (this.#described = JSON.stringify(axes))) return;
    const rows = axes.map((axis, number) => {
      const stride = axes.slice(number + 1).reduce((product, { length }) => product * length, 1);
      return this.#row(axis, `axis-${number}`, slice === undefined ? -1 : Math.floor(slice / stride) % axis.length);
    });
    this.#sliders = rows.map(({ slider }) => slider);
    element("axes").replaceChildren(...rows.map(({ row }) => row));
  }

  /**
   * Along the slider that has the focus, or else the last.
   * @param {number} direction
   */
  step(direction) {
    const slider = this.#sliders.find((one) => one === document.activeElement) ?? this.#sliders.at(-1);
    slider?.stepUp(direction);
    slider?.dispatchEvent(new Event("input"));
  }

  /**
   * @param {Axis} axis
   * @param {string} id
   * @param {number} position
   */
  #row({ name, length, labels }, id, position) {
    const min = labels ? "-1" : "0";
    const slider = make("input", { id, type: "range", min, max: String(length - 1), value: String(position) });
    const [row, count] = [make("div", { className: "bar" }), make("span", { className: "count" })];
    const label = () => {
      const at = slider.valueAsNumber;
      slider.ariaValueText = count.textContent = labels ? (labels[at] ?? "All") : `${at + 1} / ${length}`;
    };
    slider.oninput = () => {
      label();
      const slice = this.#sliders.reduce((sum, one) => sum * (Number(one.max) + 1) + one.valueAsNumber, 0);
      this.#onMoved(slice < 0 ? undefined : slice);
    };
    label();
    row.append(make("label", { htmlFor: id, textContent: name }), slider, count);
    return { row, slider };
  }
}

export class RangeFields {
  #fields = [input("low"), input("high")];

  /** @param {(range: Range | "auto" | undefined) => void} onChanged */
  constructor(onChanged) {
    for (const field of this.#fields) {
      field.onchange = () => {
        const [low, high] = this.#fields.map(({ value }) => parseValue(value));
        const isValid = low !== undefined && high !== undefined && (low < high || low > high);
        field.ariaInvalid = String(!isValid);
        if (isValid) onChanged([low, high]);
      };
    }
    button("auto").onclick = () => {
      onChanged("auto");
    };
    button("reset").onclick = () => {
      onChanged(undefined);
    };
  }

  /** @param {string[]} [range] */
  show(range) {
    element("levels").hidden = !range;
    for (const [end, field] of this.#fields.entries()) {
      if (range && field === document.activeElement) continue; // it may be half typed
      field.value = range?.[end] ?? "";
      field.ariaInvalid = "false";
    }
  }
}
