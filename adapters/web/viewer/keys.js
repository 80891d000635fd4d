/**
 * A key keeps the meaning that it has for the control with the focus.
 * @param {Partial<Record<string, () => void>>} actions By key, in small letters.
 */
export function followKeys(actions) {
  document.addEventListener("keydown", (event) => {
    const { target } = event;
    const key = event.key.toLowerCase();
    const action = actions[key];
    // Many keyboards need AltGr for brackets, and that comes as Ctrl and Alt.
    const isCommand = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (!action || isCommand || !(target instanceof Element)) return;
    if (target.matches("input[type=text]")) return;
    if (key === " " && target.matches("button, summary")) return;
    if (key.startsWith("arrow") && target.closest("input, aside")) return;
    event.preventDefault();
    action();
  });
}
