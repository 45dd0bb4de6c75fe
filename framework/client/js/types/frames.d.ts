import { MalformedError, packMessage } from "./messages.js";
import type { AnyMessage, OwnBytes, UTF8 } from "./messages.js";
export type Outgoing = Parameters<typeof packMessage>[0];
export type Incoming = AnyMessage | {
    type: "Event";
    value: {
        opcode: number;
        payload: Uint8Array;
    };
} | Malformed;
export type Malformed = {
    type: "Malformed";
    value: MalformedError;
    opcode?: number;
};
/**
 * @param {Outgoing} message
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeFrame(message: Outgoing, utf8?: UTF8): OwnBytes;
/**
 * Yields what each frame of a WebSocket message holds, but for channels and opcodes that it does not know.
 * @param {ArrayBuffer | string} data
 * @param {UTF8} [utf8]
 * @returns {Generator<Incoming>}
 */
export declare function decodeFrames(data: ArrayBuffer | string, utf8?: UTF8): Generator<Incoming>;
