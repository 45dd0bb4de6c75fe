// A host counts a name in bytes of UTF-8, and a field's maxlength does not.

const MAX_NAME_BYTES = 64;

/** @param {string} text */
const fits = (text) => new TextEncoder().encode(text).length <= MAX_NAME_BYTES;

/**
 * Makes a field drop whatever is typed or pasted beyond the limit.
 * @param {HTMLInputElement} field
 * @param {HTMLElement} note Shown when that happens
 */
export function limitName(field, note) {
  const trim = () => {
    note.hidden = fits(field.value);
    if (note.hidden) return;
    // What is new stands before the caret. It goes by whole code points.
    const caret = field.selectionEnd ?? field.value.length;
    const before = [...field.value.slice(0, caret)].slice(0, MAX_NAME_BYTES), after = [...field.value.slice(caret)];
    while (!fits([...before, ...after].join(""))) (before.length > 0 ? before : after).pop();
    field.value = [...before, ...after].join("");
    field.selectionStart = field.selectionEnd = before.join("").length;
  };
  // Changing the value would break off a word that an input method is still composing.
  field.addEventListener("input", (event) => {
    if (!(event instanceof InputEvent && event.isComposing)) trim();
  });
  field.addEventListener("compositionend", trim);
}
