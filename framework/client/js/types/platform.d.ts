/**
 * What the client needs of the place where it runs, besides setTimeout and clearTimeout.
 * @typedef {object} Platform
 * @property {(url: string, events: SocketEvents) => Socket} connect Starts to open a socket, and returns at once.
 * @property {import("./messages.js").UTF8} [utf8] TextEncoder and TextDecoder by default
 */
export type Platform = {
    /**
     * Starts to open a socket, and returns at once.
     */
    connect: (url: string, events: SocketEvents) => Socket;
    /**
     * TextEncoder and TextDecoder by default
     */
    utf8?: import("./messages.js").UTF8;
};
export type Socket = {
    /**
     * Called only once it is open. The message fills its buffer.
     */
    send: (message: import("./messages.js").OwnBytes) => void;
    /**
     * Also gives up opening. It must not wait for the other end.
     */
    close: () => void;
};
export type SocketEvents = {
    open: () => void;
    /**
     * One whole message
     */
    message: (data: ArrayBuffer | string) => void;
    /**
     * It has failed to open, has broken, or was closed by the other end.
     */
    close: (cause: string) => void;
};
export type WebSocketLike = {
    binaryType: string;
    send(data: import("./messages.js").OwnBytes): void;
    close(): void;
    addEventListener(type: "open" | "message" | "error" | "close", listener: (event: object) => void): void;
};
/**
 * @typedef {object} Socket
 * @property {(message: import("./messages.js").OwnBytes) => void} send Called only once it is open. The message fills its buffer.
 * @property {() => void} close Also gives up opening. It must not wait for the other end.
 */
/**
 * What a socket reports. After close, or after the socket has been told to close, the rest is ignored.
 * @typedef {object} SocketEvents
 * @property {() => void} open
 * @property {(data: ArrayBuffer | string) => void} message One whole message
 * @property {(cause: string) => void} close It has failed to open, has broken, or was closed by the other end.
 */
/**
 * The part of a WebSocket that is used.
 * @typedef {{
 *   binaryType: string,
 *   send(data: import("./messages.js").OwnBytes): void,
 *   close(): void,
 *   addEventListener(type: "open" | "message" | "error" | "close", listener: (event: object) => void): void,
 * }} WebSocketLike
 */
/**
 * Returns the platform of browsers and of Node, which is the default. Pass open to make
 * sockets in another way, such as with the package ws.
 * @param {(url: string) => WebSocketLike} [open]
 * @returns {Platform}
 */
export declare function webSocketPlatform(open?: (url: string) => WebSocketLike): Platform;
