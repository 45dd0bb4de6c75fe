/** Which room a request asks for. */
export declare const JoinMode: Readonly<{
    /** any match of gameID and version */
    Queue: 0;
    /** a new private room of gameID and version, with params */
    Create: 1;
    /** a seat in the private room with code */
    Code: 2;
    /** no seat, in the room whose code or id is code */
    Watch: 3;
    /** as Code, but it opens the room anew if its match has ended */
    Again: 4;
}>;
export type JoinMode = (typeof JoinMode)[keyof typeof JoinMode];
/** @typedef {(typeof JoinMode)[keyof typeof JoinMode]} JoinMode */
/** Why a match ended. */
export declare const EndReason: Readonly<{
    /** by the rules */
    Finished: 0;
    /** the game's own clock ran out */
    TimeLimit: 1;
    /** someone gave up or left */
    Forfeit: 2;
    /** the game failed, or was stopped from outside */
    Aborted: 3;
    /** only for this player, who left or was dismissed */
    Exited: 4;
}>;
export type EndReason = (typeof EndReason)[keyof typeof EndReason];
/** @typedef {(typeof EndReason)[keyof typeof EndReason]} EndReason */
/** How a match went for one player. */
export declare const Outcome: Readonly<{
    Undecided: 0;
    Win: 1;
    Loss: 2;
    Draw: 3;
}>;
export type Outcome = (typeof Outcome)[keyof typeof Outcome];
/** @typedef {(typeof Outcome)[keyof typeof Outcome]} Outcome */
/** Why a seat ended while its match went on. */
export declare const SeatEnd: Readonly<{
    /** the player gave it up */
    Left: 1;
    /** by the server */
    Kicked: 2;
    /** by the game */
    Freed: 3;
    /** the player was away for too long */
    Vacated: 4;
}>;
export type SeatEnd = (typeof SeatEnd)[keyof typeof SeatEnd];
/** @typedef {(typeof SeatEnd)[keyof typeof SeatEnd]} SeatEnd */
/** The host's own codes of a Refusal, as docs/session.md explains them. Those above 0 are the game's or the server's. */
export declare const Code: Readonly<{
    Undecodable: -1;
    Malformed: -100;
    TooLarge: -101;
    TooFast: -102;
    Version: -103;
    Denied: -104;
    Invalid: -105;
    OutOfPlace: -106;
    UnknownGame: -107;
    NoRoom: -108;
    RoomFull: -109;
    NoSeat: -110;
    Replaced: -111;
    Busy: -112;
    Unavailable: -113;
    Stale: -114;
    Overflow: -115;
    Dismissed: -116;
}>;
