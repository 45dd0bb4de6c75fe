// Checks of the caller's arguments, where no encoder sees them in time.

/**
 * Throws unless value is of a class, such as "String". Unlike instanceof, this also knows those of another frame.
 * @param {string} what
 * @param {unknown} value
 * @param {string} wanted
 */
export function checkType(what, value, wanted) {
  const found = typeof value === "function" ? "Function" : Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (found !== wanted) throw new TypeError(`${what} must be of type ${wanted}, not ${found}`);
}

/**
 * Throws unless each field that value has is among those of classes, and of that class.
 * @param {string} what
 * @param {object} value
 * @param {Record<string, string>} classes
 */
export function checkFields(what, value, classes) {
  checkType(what, value, "Object");
  const names = Object.keys(classes);
  for (const [name, field] of Object.entries(value)) {
    if (!names.includes(name)) throw new TypeError(`${what} has no field ${name}, only: ${names.join(", ")}`);
    if (field !== undefined) checkType(`${what}.${name}`, field, classes[name]);
  }
}
