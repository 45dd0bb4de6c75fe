import { Listeners } from "./callbacks.js";
import type { MatchEvents, Result } from "./match.js";
/** The queue of a match's deliveries to its listeners. Nothing is delivered until the match is run. */
export declare class Inbox {
    #private;
    /** @type {Listeners<MatchEvents>} */
    listeners: Listeners<MatchEvents>;
    /** @type {Result | null} Once everything before it has been delivered */
    result: Result | null;
    /** Whether too much is waiting for run. */
    get full(): boolean;
    run(): Promise<Result>;
    /**
     * @template {keyof MatchEvents} Name
     * @param {Name} name
     * @param {MatchEvents[Name]} value
     */
    push<Name extends keyof MatchEvents>(name: Name, value: MatchEvents[Name], payloadBytes?: number): void;
    /** @param {Omit<Result, "winner" | "error"> | Error} end Comes after what is waiting. */
    finish(end: Omit<Result, "winner" | "error"> | Error): void;
    /** Ends at once, as for a player who has left. */
    close(): void;
}
