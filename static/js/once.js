// Gives a form's {% once %} field a new value when sending the form again would be deliberate.
import { takenOver } from "./forms.js";

const DOUBLE_CLICK_MS = 500;

export function renew(root) {
  for (const field of root.querySelectorAll('input[name="once"]')) {
    field.value = crypto.getRandomValues(new Uint32Array(2)).join("");
  }
}

// A form that a script sends stays on the page. One that the browser sends is only used again after Back.
addEventListener("submit", (event) => takenOver(event) && setTimeout(renew, DOUBLE_CLICK_MS, event.target));
addEventListener("pageshow", () => renew(document));
