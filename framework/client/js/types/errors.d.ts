/** The host, the server that embeds it, or the game has said no. The message is their own text. */
export declare class Refusal extends Error {
    /** @readonly One of Code or, above 0, the game's or the server's own. */
    readonly code: number;
    name: string;
    /**
     * @param {number} code
     * @param {string} text
     */
    constructor(code: number, text: string);
}
/** The connection was closed, or could not be made again. Its cause, if any, is the last failure. */
export declare class ClosedError extends Error {
    cause: Error | undefined;
    name: string;
    /** @param {Error} [cause] */
    constructor(cause?: Error);
}
/** A request was cancelled, or its match ended, before the answer came. */
export declare class OverError extends Error {
    name: string;
}
/**
 * Reports whether asking again may succeed.
 * @param {number} code
 */
export declare const isTemporary: (code: number) => code is -113 | -112;
/** @param {unknown} thrown */
export declare const asError: (thrown: unknown) => Error;
