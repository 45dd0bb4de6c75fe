/**
 * Throws unless value is of a class, such as "String". Unlike instanceof, this also knows those of another frame.
 * @param {string} what
 * @param {unknown} value
 * @param {string} wanted
 */
export declare function checkType(what: string, value: unknown, wanted: string): void;
/**
 * Returns a copy of value without the fields that are null. It throws for a field that classes does not list, or that is of
 * another class.
 * @template {object} T
 * @param {string} what
 * @param {T} value
 * @param {Record<string, string>} classes
 * @returns {{[Name in keyof T]: Exclude<T[Name], null>}}
 */
export declare function checkFields<T extends object>(what: string, value: T, classes: Record<string, string>): { [Name in keyof T]: Exclude<T[Name], null>; };
