// Handles the page's keyboard shortcuts, except keys that the focused control uses.

const ARROWS = ["ArrowLeft", "ArrowRight"];

/**
 * @param {EventTarget | null} target
 * @param {string} key
 */
function belongsTo(target, key) {
  if (target instanceof HTMLInputElement) return target.type !== "range";
  if (target instanceof HTMLButtonElement) return key === " ";
  if (target instanceof HTMLSelectElement) return [" ", "Home", "End", ...ARROWS].includes(key);
  return target instanceof HTMLElement && target.classList.contains("scrolls") && [" ", "Home", "End"].includes(key);
}

/** @param {Record<string, ((event: KeyboardEvent) => void) | undefined>} actions By the key's value. */
export function listenToKeys(actions) {
  addEventListener("keydown", (event) => {
    const action = actions[event.key];
    // Some keyboards need AltGr, which reads as Ctrl and Alt, or Option for a bracket.
    const isBrowserShortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
    const disabled = document.querySelector("main")?.inert;
    if (!action || isBrowserShortcut || disabled || belongsTo(event.target, event.key)) return;
    event.preventDefault();
    action(event);
  });

  // Whoever picks from a list with the mouse expects the next key to be the page's.
  for (const select of document.querySelectorAll("select")) {
    let byPointer = false;
    select.addEventListener("pointerdown", () => (byPointer = true));
    select.addEventListener("keydown", () => (byPointer = false));
    select.addEventListener("change", () => byPointer && select.blur());
  }
}
