// The editor's keys. The page lists them.
import { isTyping } from "../dom.js";

export function bindShortcuts(editor, chooseTake) {
  const { inspector } = editor;
  const plain = {
    l: () => editor.lockChosenBar(),
    r: () => editor.regenerate(),
    v: () => inspector.nextVoicing(),
    "[": () => inspector.resize(-1),
    "]": () => inspector.resize(1),
    "-": () => editor.transpose(-1),
    "+": () => editor.transpose(1),
    "=": () => editor.transpose(1),
    delete: () => inspector.remove(),
    backspace: () => inspector.remove(),
    escape: () => editor.deselect(),
  };
  const commands = { z: (event) => editor.edit(event.shiftKey ? "redo" : "undo"), y: () => editor.edit("redo") };

  addEventListener("keydown", (event) => {
    if (!editor.take) return;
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
    if (!action) return;
    event.preventDefault();
    action(event);
  });
}
