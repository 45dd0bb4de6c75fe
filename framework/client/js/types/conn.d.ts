import { Deferred } from "./callbacks.js";
import { ClosedError } from "./errors.js";
import { Match } from "./match.js";
import type { Platform } from "./platform.js";
import type { Request } from "./request.js";
export type Options = {
    name?: string;
    /**
     * For the server to check
     */
    credentials?: Uint8Array;
    /**
     * Supplies new credentials when the server has
     * refused the present ones during a reconnection. After a failure it is called again.
     */
    refreshCredentials?: () => Uint8Array | Promise<Uint8Array>;
    /**
     * How long to keep trying after the connection is lost: 2 minutes by default, with 0
     * not at all, and with Infinity for ever
     */
    reconnectMs?: number;
    /**
     * webSocketPlatform() by default
     */
    platform?: Platform;
};
export type Status = {
    connected: boolean;
    /**
     * The player's name, as the host accepted it
     */
    name: string;
    /**
     * The latest round trip; 0 before the first
     */
    rttMs: number;
    reconnects: number;
};
export type ConnEvents = {
    status: Status;
    warning: Error;
    close: ClosedError;
};
/**
 * Connects to a ws:// or wss:// URL and greets, once, for up to 10 s. If the host says no, it fails with a Refusal.
 * Of several URLs it tries each in turn, now and whenever it reconnects.
 * @param {string | readonly string[]} url
 * @param {Options} [options]
 * @returns {Promise<Conn>}
 */
export declare function dial(url: string | readonly string[], options?: Options): Promise<Conn>;
/** A connection to a host, for one match at a time. It is made again whenever it is lost. */
export declare class Conn {
    #private;
    /**
     * @param {string[]} urls
     * @param {Options} options
     * @param {Deferred<void>} dialing
     */
    constructor(urls: string[], options: Options, dialing: Deferred<void>);
    /** @returns {Status} */
    get status(): Status;
    /**
     * Adds a listener, and returns a function that removes it.
     * @template {keyof ConnEvents} Name
     * @param {Name} name
     * @param {(value: ConnEvents[Name]) => void} listener
     * @returns {() => void}
     */
    on<Name extends keyof ConnEvents>(name: Name, listener: (value: ConnEvents[Name]) => void): () => void;
    /**
     * Asks for a match, and waits until it begins. It fails with a Refusal if the host says no, with an
     * OverError after leave, and with a ClosedError. The caller runs or closes the match.
     * @param {Request} request
     * @returns {Promise<Match>}
     */
    join(request: Request): Promise<Match>;
    /** Cancels the request that join is waiting for, or gives up the seat, as match.close does. */
    leave(): void;
    /**
     * Starts the match of the private room that join is waiting in, with bots in the empty seats. It throws
     * unless this player owns the room. If the game has no bots and too few players, the wait goes on.
     */
    begin(): void;
    /**
     * Sends the private room that join is waiting in to a queue, as a party, and waits until it is there.
     * Only its owner may. If the host declines, it fails with a Refusal, and the room waits on.
     * @param {string} [queue] The server decides
     * @returns {Promise<void>}
     */
    enqueue(queue?: string): Promise<void>;
    /** Takes a party out of its queue, unless its match has begun. It throws unless this player owns the room. */
    dequeue(): void;
    /** Ends the connection. The seat of a match under way can still be resumed; close the match first to give it up. */
    close(): void;
}
