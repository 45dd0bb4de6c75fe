/**
 * Throws unless value is of a class, such as "String". Unlike instanceof, this also knows those of another frame.
 * @param {string} what
 * @param {unknown} value
 * @param {string} wanted
 */
export declare function checkType(what: string, value: unknown, wanted: string): void;
/**
 * Throws unless each field that value has is among those of classes, and of that class.
 * @param {string} what
 * @param {object} value
 * @param {Record<string, string>} classes
 */
export declare function checkFields(what: string, value: object, classes: Record<string, string>): void;
