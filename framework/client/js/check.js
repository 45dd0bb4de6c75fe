// Checks of the caller's arguments, for those that no encoder would reject at once.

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
 * Returns a copy of value without the fields that are null. It throws for a field that classes does not list, or that is of
 * another class.
 * @template {object} T
 * @param {string} what
 * @param {T} value
 * @param {Record<string, string>} classes
 * @returns {{[Name in keyof T]: Exclude<T[Name], null>}}
 */
export function checkFields(what, value, classes) {
  checkType(what, value, "Object");
  const names = Object.keys(classes), copy = { ...value };
  for (const [name, field] of Object.entries(value)) {
    if (!names.includes(name)) throw new TypeError(`${what} has no field ${name}, only: ${names.join(", ")}`);
    if (field === null || field === undefined) Reflect.deleteProperty(copy, name);
    else checkType(`${what}.${name}`, field, classes[name]);
  }
  return /** @type {{[Name in keyof T]: Exclude<T[Name], null>}} */ (copy);
}
