import { Deferred } from "./callbacks.js";
import { Inbox } from "./inbox.js";
import type { Incoming } from "./frames.js";
import type { Link } from "./link.js";
import type { Message } from "./match.js";
import type { Entered, UTF8, Waiting } from "./messages.js";
import type { Request } from "./request.js";
/** @import { Incoming } from "./frames.js" */
/** @import { Link } from "./link.js" */
/** @import { Message } from "./match.js" */
/** @import { Dismissed, Entered, UTF8, Waiting } from "./messages.js" */
/** @import { Request } from "./request.js" */
/** One request for a match, and then its seat, over as many links as it takes. */
export declare class Seat {
    #private;
    /** @type {Deferred<void>} */
    entering: Deferred<void>;
    inbox: Inbox;
    /** @type {Waiting | null} */
    waiting: Waiting | null;
    /** @type {Entered | null} */
    info: Entered | null;
    /** Of the seat, or of the place among those who wait */
    token: string;
    /** It has been entered on the present link. */
    live: boolean;
    ended: boolean;
    lastSeq: number;
    /**
     * @param {Request} request
     * @param {UTF8 | undefined} utf8
     * @param {(warning: Error) => void} warn
     */
    constructor(request: Request, utf8: UTF8 | undefined, warn: (warning: Error) => void);
    /**
     * Sends the Join or Resume for this seat.
     * @param {Link} link
     */
    sendRequest(link: Link): void;
    /** Handles the loss of the link. */
    suspend(): void;
    /** @param {Error | null} cause Null if the player has left, or the result is in the inbox. */
    end(cause: Error | null): void;
    /** Returns the answer to an Enqueue that has just been sent. */
    awaitEnqueue(): Promise<void>;
    /**
     * Numbers a command and sends it, or returns 0 once the match is over.
     * @param {Message} message
     * @param {Deferred<void> | null} call
     */
    submit({ opcode, payload }: Message, call: Deferred<void> | null): number;
    /**
     * @param {Link} link
     * @param {Incoming} message
     */
    receive(link: Link, message: Incoming): void;
}
