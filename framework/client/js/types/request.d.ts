import { JoinMode } from "./constants.js";
import type { Join, Sparse, UTF8, Waiting } from "./messages.js";
export type Request = {
    /**
     * The queue by default
     */
    mode?: JoinMode;
    /**
     * For the queue and for a new private room
     */
    gameID?: string;
    version?: number;
    /**
     * A private room's code or, to watch, also a room's id
     */
    code?: string | null;
    /**
     * The seat's bytes that only the rules see, such as a class
     */
    private?: Uint8Array;
    /**
     * The parameters of a new private room
     */
    params?: Record<string, string>;
    /**
     * The named queue that the player would like. The server decides.
     */
    queue?: string;
    /**
     * Resumes a seat or a wait instead. It comes from match.info, from onWaiting or from the server.
     */
    token?: string | null;
    /**
     * Told how the wait stands, with the code of a private room
     */
    onWaiting?: (waiting: Waiting) => void;
};
/**
 * Returns a request's Join, in memory of its own. It throws for a request that could not be sent.
 * @param {Request} request
 * @param {UTF8} [utf8]
 * @returns {Sparse<Join>}
 */
export declare function joinOf(request: Request, utf8?: UTF8): Sparse<Join>;
