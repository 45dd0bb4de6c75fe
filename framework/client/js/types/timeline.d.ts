export type Moment<View> = {
    from: View;
    to: View;
    /**
     * The fraction of the way between the two views, from 0 to 1
     */
    blend: number;
    /**
     * Match time
     */
    timeMs: number;
};
/**
 * Shows one match's views a little in the past, where there is one on each side to blend. It stays as far behind
 * as the time between views and the network's jitter need. Each now is in ms, on any one clock that never goes back.
 * @template View In any form
 */
export declare class Timeline<View> {
    #private;
    /**
     * Takes a view that has just arrived.
     * @param {number} now
     * @param {number} timeMs Its match time
     * @param {View} view
     */
    add(now: number, timeMs: number, view: View): void;
    /**
     * Returns the moment to draw, or null before the first view. When views stop coming, that is the last of them.
     * @param {number} now
     * @returns {Moment<View> | null}
     */
    at(now: number): Moment<View> | null;
}
