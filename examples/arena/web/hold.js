// A player may still be pressing keys when a match ends. Those presses must not reach the next screen's buttons.

/** A screen's controls are disabled for this long, and then until there is a pause in the presses. */
const READING_MS = 1500, QUIET_MS = 600;

/**
 * Disables a screen's buttons and fields until the player has had time to read it, and then focuses its main button.
 * @param {HTMLElement} sheet
 */
export function holdScreen(sheet) {
  const controls = sheet.querySelectorAll("button, input"), readAt = performance.now() + READING_MS;
  let timer = setTimeout(enable, READING_MS);
  function postpone() {
    clearTimeout(timer);
    timer = setTimeout(enable, Math.max(readAt - performance.now(), QUIET_MS));
  }
  function enable() {
    removeEventListener("pointerdown", postpone);
    for (const control of controls) control.removeAttribute("disabled");
    /** @type {HTMLElement} */ (sheet.querySelector(".main")).focus();
  }
  for (const control of controls) control.setAttribute("disabled", "");
  addEventListener("pointerdown", postpone);
}
