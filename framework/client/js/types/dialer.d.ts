import { Link } from "./link.js";
import type { Options } from "./conn.js";
import type { LinkEvents } from "./link.js";
import type { Platform } from "./platform.js";
export type DialerEvents = {
    welcomed: LinkEvents["welcomed"];
    message: LinkEvents["message"];
    /**
     * Only for a link that was welcomed
     */
    lost: (cause: Error) => void;
    /**
     * Called when a link is lost. If it returns false, the dialer waits for wake.
     */
    shouldRedial: (link: Link) => boolean;
    gaveUp: (cause: Error) => void;
};
/** Makes a link, and another whenever that is lost. */
export declare class Dialer {
    #private;
    /**
     * @param {string[]} urls
     * @param {Platform} platform
     * @param {Options} options
     * @param {DialerEvents} events
     */
    constructor(urls: string[], platform: Platform, options: Options, events: DialerEvents);
    start(): void;
    /** Starts to reconnect, if shouldRedial has returned false. */
    wake(): void;
    stop(): void;
}
