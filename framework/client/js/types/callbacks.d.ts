/** @param {() => void} callback Called now. What it throws becomes an uncaught error, as with a listener of the DOM. */
export declare function callSafely(callback: () => void): void;
/** @param {() => void} callback Called once the present work is done. */
export declare function callSoon(callback: () => void): void;
/**
 * A promise with its resolve and reject functions.
 * @template T
 */
export declare class Deferred<T> {
    /** @type {(value: T) => void} */
    resolve: (value: T) => void;
    /** @type {(error: Error) => void} */
    reject: (error: Error) => void;
    /** @type {Promise<T>} */
    promise: Promise<T>;
}
/** @template Events The value that comes with each name. */
export declare class Listeners<Events> {
    #private;
    /** @param {{[Name in keyof Events]: []}} none An empty list for each name. */
    constructor(none: { [Name in keyof Events]: []; });
    /**
     * @template {keyof Events} Name
     * @param {Name} name
     * @param {(value: Events[Name]) => void} listener
     */
    add<Name extends keyof Events>(name: Name, listener: (value: Events[Name]) => void): () => void;
    /**
     * @template {keyof Events} Name
     * @param {Name} name
     * @param {Events[Name]} value
     */
    emit<Name extends keyof Events>(name: Name, value: Events[Name]): void;
}
