/** How many of the latest views set the clock. */
export declare const CLOCK_VIEWS = 21;
/** The furthest that anything is predicted beyond a view. */
export declare const HORIZON_MS = 1000;
/** @param {number} value @param {number} low @param {number} high */
export declare const clamp: (value: number, low: number, high: number) => number;
/** @param {number[]} values */
export declare const sorted: (values: number[]) => number[];
/**
 * Moves value toward target by a small fraction of the elapsed time, too slowly to notice.
 * @param {number} value @param {number} target @param {number} elapsed
 */
export declare const slew: (value: number, target: number, elapsed: number) => number;
/** @param {string} what @param {number} ms */
export declare function checkTime(what: string, ms: number): void;
/** Estimates the offset from the caller's clock to the match time of arriving views. */
export declare class ViewClock {
    #private;
    /** Match time minus the time of arrival, as a median, which a few late views do not move */
    offset: number;
    /** Nine views in ten arrive at most this much later than the median */
    jitter: number;
    /** @param {number} now @param {number} matchTime */
    add(now: number, matchTime: number): void;
}
/** Estimates the match time at which a command is applied, minus that of the views arriving when it was sent. */
export declare class Lead {
    #private;
    rtt: number;
    /** @param {number} least @param {number} most */
    add(least: number, most: number): void;
    estimate(): number;
}
