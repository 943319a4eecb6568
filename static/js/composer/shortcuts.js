// The editor's keys. The page lists them.
import { isTyping } from "../dom.js";

export function bindShortcuts(editor, chooseTake) {
  const { inspector } = editor;
  const plain = {
    l: () => editor.lockChosenBar(),
    r: () => editor.regenerate(editor.sections.place),
    v: () => inspector.nextVoicing(),
    "[": () => inspector.resize(-1),
    "]": () => inspector.resize(1),
    "-": () => editor.transpose(-1),
    "+": () => editor.transpose(1),
    "=": () => editor.transpose(1),
    escape: () => editor.deselect(),
  };
  const commands = { z: (event) => editor.edit(event.shiftKey ? "redo" : "undo"), y: () => editor.edit("redo") };

  bindSpace(editor);
  addEventListener("keydown", (event) => {
    if (!editor.take || event.target.closest("dialog")) return;
    const key = event.key.toLowerCase();
    if (isTyping(event)) {
      if (key === "escape" && event.target.closest("#inspector")) editor.focusChord();
      return;
    }
    // Some keyboards need Alt or AltGr for brackets.
    const command = (event.ctrlKey || event.metaKey) && !event.altKey;
    let action = command ? commands[key] : plain[key];
    if (!command && !event.altKey && /^[1-8]$/.test(key)) action = () => chooseTake(key - 1);
    if (!event.altKey && /^arrow(left|right)$/.test(key) && !event.target.closest("input, .cell")) action = () => editor.focusChord();
    if (/^(delete|backspace)$/.test(key) && event.target.closest("#chart, #inspector")) action = () => inspector.remove();
    if (!action) return;
    event.preventDefault();
    action(event);
  });
}

/** Space plays, even after a click on a button or menu. Someone who came to a control by Tab still presses it with Space. */
function bindSpace(editor) {
  let tabbed = false;
  addEventListener("pointerdown", () => (tabbed = false));
  const plays = (event) => {
    if (event.key !== " " || !editor.take || event.target.closest("dialog")) return false;
    const control = event.target.closest("button:not(.cell), summary, input, select");
    return !(isTyping(event) && !event.target.matches("select")) && !(tabbed && control);
  };
  addEventListener("keydown", (event) => {
    tabbed ||= event.key === "Tab";
    if (!plays(event)) return;
    event.preventDefault();
    if (!event.repeat) editor.player.toggle();
  });
  // A button is pressed when Space comes up.
  addEventListener("keyup", (event) => plays(event) && event.preventDefault());
}
