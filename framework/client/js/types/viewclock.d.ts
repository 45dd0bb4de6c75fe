/** How many of the latest views set the clock. */
export declare const CLOCK_VIEWS = 21;
/** The furthest that anything is predicted beyond a view. */
export declare const HORIZON_MS = 1000;
/** @param {number} value @param {number} low @param {number} high */
export declare const clamp: (value: number, low: number, high: number) => number;
/** @param {number[]} values */
export declare const sorted: (values: number[]) => number[];
/** @param {number} value Moved toward target by as much as may go unnoticed in so much time. @param {number} target @param {number} elapsed */
export declare const slew: (value: number, target: number, elapsed: number) => number;
/** @param {string} what @param {number} ms */
export declare function checkTime(what: string, ms: number): void;
/** Learns which match time is arriving at each moment of the caller's clock. */
export declare class ViewClock {
    #private;
    /** Match time less the time of arrival, as a median, which a few late views do not move */
    offset: number;
    /** By which nine in ten are at most later than that */
    jitter: number;
    /** @param {number} now @param {number} matchTime */
    add(now: number, matchTime: number): void;
}
/** Learns how far the match time at which a command lands is ahead of the one that was arriving when it was sent. */
export declare class Lead {
    #private;
    rtt: number;
    /** @param {number} least @param {number} most */
    add(least: number, most: number): void;
    estimate(): number;
}
