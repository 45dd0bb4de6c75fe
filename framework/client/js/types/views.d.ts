import type { Delta, View } from "./messages.js";
/**
 * Returns the view that a delta makes of the last one, or throws a MalformedError.
 * @param {View | null} last Null if it has been lost
 * @param {Delta} delta
 * @returns {View}
 */
export declare function applyDelta(last: View | null, { ticks, ms, ns, seqs, state }: Delta): View;
