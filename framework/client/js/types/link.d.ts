import { Pacer } from "./pacer.js";
import type { Incoming, Outgoing } from "./frames.js";
import type { OwnBytes, Welcome } from "./messages.js";
import type { Platform } from "./platform.js";
export type LinkEvents = {
    welcomed: (link: Link, welcome: Welcome) => void;
    message: (link: Link, message: Incoming) => void;
    /**
     * Also for a link that never opened
     */
    lost: (link: Link, cause: Error) => void;
};
/** One socket of the several that a connection may go through, from its greeting until it is lost. */
export declare class Link {
    #private;
    /** Leaves that have not been echoed. Until then, frames are of an earlier request. */
    pendingLeaves: number;
    /** A full host has closed it for being idle. */
    evicted: boolean;
    /** The largest payload that the host takes. */
    maxPayload: number;
    /** Without a limit until the host has told it. */
    pacer: Pacer;
    greeted: boolean;
    /**
     * @param {Platform} platform
     * @param {LinkEvents} events
     */
    constructor(platform: Platform, events: LinkEvents);
    /**
     * @param {string} url
     * @param {OwnBytes} hello
     * @param {number} timeoutMs For connecting and greeting together
     */
    open(url: string, hello: OwnBytes, timeoutMs: number): void;
    /** @param {Outgoing} message */
    send(message: Outgoing): void;
    /** @param {OwnBytes} frame */
    write(frame: OwnBytes): void;
    /**
     * Cancels the link's request or seat, and the wait or the seat of the token, if any.
     * @param {string} token
     */
    leave(token: string): void;
    /** @param {Error} cause */
    fail(cause: Error): void;
    /** Closes the socket without waiting for it, which a browser would do for up to a minute. */
    close(): void;
}
