import { Refusal } from "./errors.js";
import type { Deferred } from "./callbacks.js";
import type { Link } from "./link.js";
import type { OwnBytes } from "./messages.js";
export type Command = {
    seq: number;
    frame: OwnBytes;
    /**
     * Of the game's payload
     */
    size: number;
    madeAt: number;
    /**
     * Null for a send
     */
    call: Deferred<void> | null;
};
/** A seat's unanswered calls and unsent commands. */
export declare class Commands {
    #private;
    /** @param {(seq: number, refusal: Refusal | null) => void} onAnswer */
    constructor(onAnswer: (seq: number, refusal: Refusal | null) => void);
    /** @param {Command} command */
    submit(command: Command): void;
    /**
     * Takes the host's answer, and reports whether it was to a call that awaited one.
     * @param {number} seq
     * @param {Refusal | null} refusal
     */
    answer(seq: number, refusal: Refusal | null): boolean;
    /** @param {Link} link */
    resume(link: Link): void;
    /** Keeps the calls for the next link. */
    suspend(): void;
    end(): void;
}
