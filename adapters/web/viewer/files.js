// The row of files, and the ways in which they arrive.

import { button, element, embedded, input, make } from "./page.js";

export class FileRow {
  #row = element("files");
  #onChosen;

  /** @param {(file: File) => void} onChosen */
  constructor(onChosen) {
    this.#onChosen = onChosen;
    const picker = input("picker");
    button("open").onclick = () => {
      picker.click();
    };
    picker.onchange = () => {
      this.add([...(picker.files ?? [])]);
      picker.value = "";
    };
    document.addEventListener("paste", ({ clipboardData }) => {
      this.add([...(clipboardData?.files ?? [])]);
    });
    document.addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.add("dropping");
    });
    document.addEventListener("dragleave", ({ relatedTarget }) => {
      if (!relatedTarget) document.body.classList.remove("dropping");
    });
    document.addEventListener("drop", (event) => {
      event.preventDefault();
      document.body.classList.remove("dropping");
      this.add([...(event.dataTransfer?.files ?? [])]);
    });
  }

  addSamples() {
    this.add([...document.querySelectorAll("script.sample")].map(({ id }) => new File([embedded(id)], id)));
  }

  /**
   * Put them first, and show the first of them.
   * @param {File[]} files
   */
  add(files) {
    const buttons = files.map((file) => {
      const chooser = make("button", { type: "button", textContent: file.name, title: file.name });
      chooser.onclick = () => {
        this.#current?.removeAttribute("aria-current");
        chooser.setAttribute("aria-current", "true");
        this.#row.scrollLeft = chooser.offsetLeft - (this.#row.clientWidth - chooser.offsetWidth) / 2;
        this.#onChosen(file);
      };
      return chooser;
    });
    this.#row.prepend(...buttons);
    buttons.at(0)?.click();
  }

  /** @param {number} direction */
  step(direction) {
    const neighbour = direction > 0 ? this.#current?.nextSibling : this.#current?.previousSibling;
    if (neighbour instanceof HTMLElement) neighbour.click();
  }

  get #current() {
    return this.#row.querySelector("[aria-current]");
  }
}
