/**
 * Returns the next guess at the limit of a host that announces none.
 * @param {number} guess The last one, or 0 at first
 */
export declare const nextRateGuess: (guess: number) => number;
/** Keeps a link within the host's limit of frames. Only commands wait; every other frame goes at once, and is counted. */
export declare class Pacer {
    #private;
    /**
     * Uses only half of the host's burst. The rest is for frames that the network bunches together.
     * @param {{frameRate: number, frameBurst: number}} welcome
     * @param {number} guessedRate
     */
    constructor({ frameRate, frameBurst }: {
        frameRate: number;
        frameBurst: number;
    }, guessedRate: number);
    count(): void;
    /** Returns how long a command must wait, in ms. */
    wait(): number;
}
