// Finds and makes the page's elements. Text always goes in as text, never as markup.

/** @param {string} selector */
export const $ = (selector) => find(selector, HTMLElement);

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function find(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} at ${selector}`);
  return found;
}

/** @param {string} selector */
export const button = (selector) => find(selector, HTMLButtonElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @param {"menu" | "lobby" | "table" | "result"} screen */
export function showScreen(screen) {
  if (onScreen(screen)) return;
  document.body.dataset.screen = screen;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** @param {...string} screens */
export const onScreen = (...screens) => screens.includes(document.body.dataset.screen ?? "");
