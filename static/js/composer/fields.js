// @ts-check
// Reading and setting a form's fields, whatever their kind.

export function setField(form, name, value) {
  const field = form.elements[name];
  if (field.type === "checkbox") field.checked = value;
  // A piece may be in a meter or key that the menu does not list.
  else if (field.options && ![...field.options].some((option) => option.value === `${value ?? ""}`)) field.add(new Option(value, value, false, true));
  else field.value = value ?? "";
}

export const fieldValue = (field) => (field.type === "checkbox" ? field.checked : field.value);
