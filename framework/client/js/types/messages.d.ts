export type Delta = {
    /**
     * - since the previous view
     */
    ticks: bigint;
    /**
     * - match time since the previous view, in whole milliseconds
     */
    ms: bigint;
    /**
     * - how much Seq has risen, wrapping at 32 bits
     */
    seqs: number;
    /**
     * - as package delta writes it
     */
    state: Uint8Array;
    /**
     * - Ns is the rest of that time, in nanoseconds. In many games it is always 0.
     */
    ns: number;
};
export type StandIns = {
    players: PlayerID[];
    /**
     * - who has just taken the seat back from a bot, or 0
     */
    returned: PlayerID;
};
export type PlayerID = number;
export type Heartbeat = {
    /**
     * - the client's own clock, in milliseconds
     */
    clientTimeMs: bigint;
};
export type MatchRequest = {
    gameID: string;
    version: number;
};
export type MatchFound = {
    roomID: string;
    version: number;
    self: PlayerID;
    players: Player[];
};
export type Player = {
    id: PlayerID;
    name: string;
    isAI: boolean;
};
export type GameInput = {
    gameOpcode: number;
    payload: Uint8Array;
};
export type Snapshot = {
    tick: number;
    state: Uint8Array;
};
export type RoomEnd = {
    /**
     * - the sole winner, or 0
     */
    winner: PlayerID;
    /**
     * - the game's own bytes
     */
    result: Uint8Array;
};
export type Error = {
    code: number;
    message: string;
};
export type Command = {
    /**
     * - rises with each command of a seat
     */
    seq: number;
    /**
     * - asks for an [Answer] even when it is accepted
     */
    call: boolean;
    gameOpcode: number;
    payload: Uint8Array;
};
export type Answer = {
    seq: number;
    refused: boolean;
    /**
     * - of the refusal
     */
    code: number;
    text: string;
};
export type View = {
    tick: bigint;
    /**
     * - match time
     */
    time: Duration;
    /**
     * - the last of the viewer's commands that State includes
     */
    seq: number;
    state: Uint8Array;
};
export type Roster = {
    players: Player[];
};
export type Result = {
    reason: number;
    standings: Standing[];
    /**
     * - the game's own bytes
     */
    data: Uint8Array;
};
export type Standing = {
    player: PlayerID;
    outcome: number;
    score: bigint;
    role: string;
};
export type Dismissed = {
    player: PlayerID;
    reason: number;
    /**
     * - the game's or the embedding server's own; 0 for none
     */
    code: number;
    text: string;
};
export type Enqueue = {
    /**
     * - which the owner would like; the embedding server decides
     */
    queue: string;
    /**
     * - takes the party out of its queue instead
     */
    cancel: boolean;
};
export type Declined = {
    code: number;
    text: string;
};
export type Hello = {
    /**
     * - the newest session protocol that the client speaks
     */
    version: number;
    name: string;
    /**
     * - for the embedding server to check
     */
    credentials: Uint8Array;
    /**
     * - Takes are the further messages that the client understands.
     */
    takes: Extras;
};
export type Extras = number;
/**
 * Delta is a [View] encoded as its difference from the previous View or Delta on the
 * connection.
 * @typedef {object} Delta
 * @property {bigint} ticks - since the previous view
 * @property {bigint} ms - match time since the previous view, in whole milliseconds
 * @property {number} seqs - how much Seq has risen, wrapping at 32 bits
 * @property {Uint8Array} state - as package delta writes it
 * @property {number} ns - Ns is the rest of that time, in nanoseconds. In many games it is always 0.
 */
/**
 * StandIns lists the people for whom a bot is playing. It is sent at each change, and
 * after [Entered] only if it is not empty.
 * @typedef {object} StandIns
 * @property {PlayerID[]} players
 * @property {PlayerID} returned - who has just taken the seat back from a bot, or 0
 */
/**
 * PlayerID names a player within one room. People have positive ids and bots
 * negative ones; 0 is nobody.
 * @typedef {number} PlayerID
 */
/**
 * Heartbeat is sent by a client and echoed by the server.
 * @typedef {object} Heartbeat
 * @property {bigint} clientTimeMs - the client's own clock, in milliseconds
 */
/**
 * MatchRequest asks for a seat in a match of one version of a game.
 * @typedef {object} MatchRequest
 * @property {string} gameID
 * @property {number} version
 */
/**
 * MatchFound tells a client its room, its own id and who else plays.
 * @typedef {object} MatchFound
 * @property {string} roomID
 * @property {number} version
 * @property {PlayerID} self
 * @property {Player[]} players
 */
/**
 * Player is what everyone in a room may know of a seat.
 * @typedef {object} Player
 * @property {PlayerID} id
 * @property {string} name
 * @property {boolean} isAI
 */
/**
 * GameInput wraps a game's own message. It means the same as a frame on
 * [ChannelGame].
 * @typedef {object} GameInput
 * @property {number} gameOpcode
 * @property {Uint8Array} payload
 */
/**
 * Snapshot carries what one player may see of a game at a tick.
 * @typedef {object} Snapshot
 * @property {number} tick
 * @property {Uint8Array} state
 */
/**
 * RoomEnd is the last message of a match.
 * @typedef {object} RoomEnd
 * @property {PlayerID} winner - the sole winner, or 0
 * @property {Uint8Array} result - the game's own bytes
 */
/**
 * Error tells a client that something it sent was refused.
 * @typedef {object} Error
 * @property {number} code
 * @property {string} message
 */
/**
 * Command is a game's own message with a number, so that it can be answered,
 * applied only once, and recognised in a [View].
 * @typedef {object} Command
 * @property {number} seq - rises with each command of a seat
 * @property {boolean} call - asks for an [Answer] even when it is accepted
 * @property {number} gameOpcode
 * @property {Uint8Array} payload
 */
/**
 * Answer tells the sender of a [Command] what became of it.
 * @typedef {object} Answer
 * @property {number} seq
 * @property {boolean} refused
 * @property {number} code - of the refusal
 * @property {string} text
 */
/**
 * View is a [Snapshot] that also gives what a client needs to predict.
 * @typedef {object} View
 * @property {bigint} tick
 * @property {Duration} time - match time
 * @property {number} seq - the last of the viewer's commands that State includes
 * @property {Uint8Array} state
 */
/**
 * Roster lists a room's players anew, after someone has joined late.
 * @typedef {object} Roster
 * @property {Player[]} players
 */
/**
 * Result is a [RoomEnd] that gives every player's outcome. Package framework
 * names the values of Reason and Outcome.
 * @typedef {object} Result
 * @property {number} reason
 * @property {Standing[]} standings
 * @property {Uint8Array} data - the game's own bytes
 */
/**
 * Standing is one player's line in a [Result].
 * @typedef {object} Standing
 * @property {PlayerID} player
 * @property {number} outcome
 * @property {bigint} score
 * @property {string} role
 */
/**
 * Dismissed tells a player why their seat has ended while the match goes on. A
 * [Result] follows. Package framework names the values of Reason.
 * @typedef {object} Dismissed
 * @property {PlayerID} player
 * @property {number} reason
 * @property {number} code - the game's or the embedding server's own; 0 for none
 * @property {string} text
 */
/**
 * Enqueue sends the players of a private room to a queue, as a party. Only its
 * owner may. The answer is [Waiting], [Entered] or [Declined].
 * @typedef {object} Enqueue
 * @property {string} queue - which the owner would like; the embedding server decides
 * @property {boolean} cancel - takes the party out of its queue instead
 */
/**
 * Declined refuses an [Enqueue]. Unlike an [Error] it ends no request: the
 * players wait on in their private room.
 * @typedef {object} Declined
 * @property {number} code
 * @property {string} text
 */
/**
 * Hello is a client's first frame, if it knows more than opcodes 1 to 7.
 * @typedef {object} Hello
 * @property {number} version - the newest session protocol that the client speaks
 * @property {string} name
 * @property {Uint8Array} credentials - for the embedding server to check
 * @property {Extras} takes - Takes are the further messages that the client understands.
 */
/**
 * Extras is a set of optional messages that a client accepts. A host ignores bits that it
 * does not know.
 * @typedef {number} Extras
 */
export declare const Extras: Readonly<{
    /** [Delta] */
    ExtraDeltas: 1;
    /** [StandIns] */
    ExtraStandIns: 2;
}>;
export type Welcome = {
    /**
     * - the session protocol in use
     */
    version: number;
    /**
     * - as others will see it
     */
    name: string;
    /**
     * - the host hangs up on a client that it has not heard for so long
     */
    silenceMs: number;
    /**
     * - bytes, of a frame to the host
     */
    maxPayload: number;
    /**
     * - FrameRate is how many frames a second the host takes, and FrameBurst how many at once. Both are 0 from a host that does not say.
     */
    frameRate: number;
    /**
     * - FrameRate is how many frames a second the host takes, and FrameBurst how many at once. Both are 0 from a host that does not say.
     */
    frameBurst: number;
};
export type Join = {
    mode: JoinMode;
    gameID: string;
    version: number;
    code: string;
    /**
     * - the seat's bytes that only the rules see
     */
    private: Uint8Array;
    params: Map<string, string>;
    /**
     * - Queue is the one that the player would like. The embedding server decides.
     */
    queue: string;
};
export type JoinMode = number;
/**
 * Welcome accepts a [Hello].
 * @typedef {object} Welcome
 * @property {number} version - the session protocol in use
 * @property {string} name - as others will see it
 * @property {number} silenceMs - the host hangs up on a client that it has not heard for so long
 * @property {number} maxPayload - bytes, of a frame to the host
 * @property {number} frameRate - FrameRate is how many frames a second the host takes, and FrameBurst how many at once. Both are 0 from a host that does not say.
 * @property {number} frameBurst - FrameRate is how many frames a second the host takes, and FrameBurst how many at once. Both are 0 from a host that does not say.
 */
/**
 * Join asks for a place in a room. The host ignores fields that do not belong
 * to its Mode.
 * @typedef {object} Join
 * @property {JoinMode} mode
 * @property {string} gameID
 * @property {number} version
 * @property {string} code
 * @property {Uint8Array} private - the seat's bytes that only the rules see
 * @property {Map<string, string>} params
 * @property {string} queue - Queue is the one that the player would like. The embedding server decides.
 */
/**
 * JoinMode says which room a [Join] asks for.
 * @typedef {number} JoinMode
 */
export declare const JoinMode: Readonly<{
    /** any match of GameID and Version */
    JoinQueue: 0;
    /** a new private room of GameID and Version, with Params */
    JoinCreate: 1;
    /** a seat in the private room with Code */
    JoinCode: 2;
    /** no seat, in the room whose code or id is Code */
    JoinWatch: 3;
    /** as JoinCode, but it opens the room anew if its match has ended */
    JoinAgain: 4;
}>;
export type Waiting = {
    gameID: string;
    version: number;
    /**
     * - of a private room; empty in a queue
     */
    code: string;
    /**
     * - the match begins when all seats are taken
     */
    taken: number;
    /**
     * - the match begins when all seats are taken
     */
    seats: number;
    /**
     * - whether this client may send [Begin]
     */
    owner: boolean;
    /**
     * - of those who wait in a private room, the owner first
     */
    names: string[];
    /**
     * - Token resumes this place on another connection, and later the seat that it leads to. Keep it secret. It is empty for a spectator, and from a host that keeps no places.
     */
    token: string;
    /**
     * - Queue is the named queue that the player or the party waits in, if any.
     */
    queue: string;
    /**
     * - StartsInMs is when the queue stops waiting for more people, or 0 if it has no such time.
     */
    startsInMs: number;
};
export type Begin = Record<string, never>;
export type Entered = {
    roomID: string;
    gameID: string;
    version: number;
    /**
     * - of a private room, for its players
     */
    code: string;
    /**
     * - 0 for a spectator
     */
    self: PlayerID;
    /**
     * - resumes the seat; keep it secret
     */
    token: string;
    /**
     * - of the seat's last [Command] that was applied
     */
    lastSeq: number;
    players: Player[];
};
export type Resume = {
    token: string;
};
export type Leave = {
    /**
     * - Token, if set, also cancels the wait that it belongs to, which another connection began. The echo has none.
     */
    token: string;
};
export type Duration = bigint;
/**
 * Waiting tells a client that its match has not begun, anew at each change.
 * @typedef {object} Waiting
 * @property {string} gameID
 * @property {number} version
 * @property {string} code - of a private room; empty in a queue
 * @property {number} taken - the match begins when all seats are taken
 * @property {number} seats - the match begins when all seats are taken
 * @property {boolean} owner - whether this client may send [Begin]
 * @property {string[]} names - of those who wait in a private room, the owner first
 * @property {string} token - Token resumes this place on another connection, and later the seat that it leads to. Keep it secret. It is empty for a spectator, and from a host that keeps no places.
 * @property {string} queue - Queue is the named queue that the player or the party waits in, if any.
 * @property {number} startsInMs - StartsInMs is when the queue stops waiting for more people, or 0 if it has no such time.
 */
/**
 * Begin starts a private room's match now, with bots in the empty seats.
 * @typedef {Record<string, never>} Begin
 */
/**
 * Entered is the [MatchFound] of a client that has greeted. It comes again after
 * each [Resume].
 * @typedef {object} Entered
 * @property {string} roomID
 * @property {string} gameID
 * @property {number} version
 * @property {string} code - of a private room, for its players
 * @property {PlayerID} self - 0 for a spectator
 * @property {string} token - resumes the seat; keep it secret
 * @property {number} lastSeq - of the seat's last [Command] that was applied
 * @property {Player[]} players
 */
/**
 * Resume takes a seat, or a place among those who wait, by its token, from
 * whatever connection or bot holds it.
 * @typedef {object} Resume
 * @property {string} token
 */
/**
 * Leave cancels a request, or gives up a place in a room for good. The host
 * echoes it, and sends nothing of that request or room afterwards.
 * @typedef {object} Leave
 * @property {string} token - Token, if set, also cancels the wait that it belongs to, which another connection began. The echo has none.
 */
/** @typedef {bigint} Duration */
export declare const opcodes: Readonly<{
    Delta: 24;
    StandIns: 25;
    Heartbeat: 1;
    MatchRequest: 2;
    MatchFound: 3;
    GameInput: 4;
    Snapshot: 5;
    RoomEnd: 6;
    Error: 7;
    Command: 8;
    Answer: 9;
    View: 10;
    Roster: 11;
    Result: 12;
    Dismissed: 21;
    Enqueue: 22;
    Declined: 23;
    Hello: 13;
    Welcome: 14;
    Join: 15;
    Waiting: 16;
    Begin: 17;
    Entered: 18;
    Resume: 19;
    Leave: 20;
}>;
export type AnyMessage = {
    type: "Delta";
    value: Delta;
} | {
    type: "StandIns";
    value: StandIns;
} | {
    type: "Heartbeat";
    value: Heartbeat;
} | {
    type: "MatchRequest";
    value: MatchRequest;
} | {
    type: "MatchFound";
    value: MatchFound;
} | {
    type: "GameInput";
    value: GameInput;
} | {
    type: "Snapshot";
    value: Snapshot;
} | {
    type: "RoomEnd";
    value: RoomEnd;
} | {
    type: "Error";
    value: Error;
} | {
    type: "Command";
    value: Command;
} | {
    type: "Answer";
    value: Answer;
} | {
    type: "View";
    value: View;
} | {
    type: "Roster";
    value: Roster;
} | {
    type: "Result";
    value: Result;
} | {
    type: "Dismissed";
    value: Dismissed;
} | {
    type: "Enqueue";
    value: Enqueue;
} | {
    type: "Declined";
    value: Declined;
} | {
    type: "Hello";
    value: Hello;
} | {
    type: "Welcome";
    value: Welcome;
} | {
    type: "Join";
    value: Join;
} | {
    type: "Waiting";
    value: Waiting;
} | {
    type: "Begin";
    value: Begin;
} | {
    type: "Entered";
    value: Entered;
} | {
    type: "Resume";
    value: Resume;
} | {
    type: "Leave";
    value: Leave;
};
/**
 * @typedef {{type: "Delta", value: Delta}
 *   | {type: "StandIns", value: StandIns}
 *   | {type: "Heartbeat", value: Heartbeat}
 *   | {type: "MatchRequest", value: MatchRequest}
 *   | {type: "MatchFound", value: MatchFound}
 *   | {type: "GameInput", value: GameInput}
 *   | {type: "Snapshot", value: Snapshot}
 *   | {type: "RoomEnd", value: RoomEnd}
 *   | {type: "Error", value: Error}
 *   | {type: "Command", value: Command}
 *   | {type: "Answer", value: Answer}
 *   | {type: "View", value: View}
 *   | {type: "Roster", value: Roster}
 *   | {type: "Result", value: Result}
 *   | {type: "Dismissed", value: Dismissed}
 *   | {type: "Enqueue", value: Enqueue}
 *   | {type: "Declined", value: Declined}
 *   | {type: "Hello", value: Hello}
 *   | {type: "Welcome", value: Welcome}
 *   | {type: "Join", value: Join}
 *   | {type: "Waiting", value: Waiting}
 *   | {type: "Begin", value: Begin}
 *   | {type: "Entered", value: Entered}
 *   | {type: "Resume", value: Resume}
 *   | {type: "Leave", value: Leave}} AnyMessage
 */
/**
 * Encodes any message, and gives its opcode.
 * @param {{type: "Delta", value: Sparse<Delta>}
 *   | {type: "StandIns", value: Sparse<StandIns>}
 *   | {type: "Heartbeat", value: Sparse<Heartbeat>}
 *   | {type: "MatchRequest", value: Sparse<MatchRequest>}
 *   | {type: "MatchFound", value: Sparse<MatchFound>}
 *   | {type: "GameInput", value: Sparse<GameInput>}
 *   | {type: "Snapshot", value: Sparse<Snapshot>}
 *   | {type: "RoomEnd", value: Sparse<RoomEnd>}
 *   | {type: "Error", value: Sparse<Error>}
 *   | {type: "Command", value: Sparse<Command>}
 *   | {type: "Answer", value: Sparse<Answer>}
 *   | {type: "View", value: Sparse<View>}
 *   | {type: "Roster", value: Sparse<Roster>}
 *   | {type: "Result", value: Sparse<Result>}
 *   | {type: "Dismissed", value: Sparse<Dismissed>}
 *   | {type: "Enqueue", value: Sparse<Enqueue>}
 *   | {type: "Declined", value: Sparse<Declined>}
 *   | {type: "Hello", value: Sparse<Hello>}
 *   | {type: "Welcome", value: Sparse<Welcome>}
 *   | {type: "Join", value: Sparse<Join>}
 *   | {type: "Waiting", value: Sparse<Waiting>}
 *   | {type: "Begin", value?: Sparse<Begin>}
 *   | {type: "Entered", value: Sparse<Entered>}
 *   | {type: "Resume", value: Sparse<Resume>}
 *   | {type: "Leave", value: Sparse<Leave>}} message
 * @param {UTF8} [utf8]
 * @returns {{opcode: number, payload: OwnBytes}}
 */
export declare function packMessage({ type, value }: {
    type: "Delta";
    value: Sparse<Delta>;
} | {
    type: "StandIns";
    value: Sparse<StandIns>;
} | {
    type: "Heartbeat";
    value: Sparse<Heartbeat>;
} | {
    type: "MatchRequest";
    value: Sparse<MatchRequest>;
} | {
    type: "MatchFound";
    value: Sparse<MatchFound>;
} | {
    type: "GameInput";
    value: Sparse<GameInput>;
} | {
    type: "Snapshot";
    value: Sparse<Snapshot>;
} | {
    type: "RoomEnd";
    value: Sparse<RoomEnd>;
} | {
    type: "Error";
    value: Sparse<Error>;
} | {
    type: "Command";
    value: Sparse<Command>;
} | {
    type: "Answer";
    value: Sparse<Answer>;
} | {
    type: "View";
    value: Sparse<View>;
} | {
    type: "Roster";
    value: Sparse<Roster>;
} | {
    type: "Result";
    value: Sparse<Result>;
} | {
    type: "Dismissed";
    value: Sparse<Dismissed>;
} | {
    type: "Enqueue";
    value: Sparse<Enqueue>;
} | {
    type: "Declined";
    value: Sparse<Declined>;
} | {
    type: "Hello";
    value: Sparse<Hello>;
} | {
    type: "Welcome";
    value: Sparse<Welcome>;
} | {
    type: "Join";
    value: Sparse<Join>;
} | {
    type: "Waiting";
    value: Sparse<Waiting>;
} | {
    type: "Begin";
    value?: Sparse<Begin>;
} | {
    type: "Entered";
    value: Sparse<Entered>;
} | {
    type: "Resume";
    value: Sparse<Resume>;
} | {
    type: "Leave";
    value: Sparse<Leave>;
}, utf8?: UTF8): {
    opcode: number;
    payload: OwnBytes;
};
/**
 * Decodes the message that an opcode names, or returns null if none has it.
 * @param {{opcode: number, payload: Uint8Array}} packed
 * @param {UTF8} [utf8]
 * @returns {AnyMessage | null}
 */
export declare function unpackMessage({ opcode, payload }: {
    opcode: number;
    payload: Uint8Array;
}, utf8?: UTF8): AnyMessage | null;
/**
 * @param {Sparse<Delta>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeDelta(value: Sparse<Delta>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Delta}
 */
export declare function decodeDelta(bytes: Uint8Array, utf8?: UTF8): Delta;
/**
 * @param {Sparse<StandIns>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeStandIns(value: Sparse<StandIns>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {StandIns}
 */
export declare function decodeStandIns(bytes: Uint8Array, utf8?: UTF8): StandIns;
/**
 * @param {Sparse<Heartbeat>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeHeartbeat(value: Sparse<Heartbeat>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Heartbeat}
 */
export declare function decodeHeartbeat(bytes: Uint8Array, utf8?: UTF8): Heartbeat;
/**
 * @param {Sparse<MatchRequest>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeMatchRequest(value: Sparse<MatchRequest>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {MatchRequest}
 */
export declare function decodeMatchRequest(bytes: Uint8Array, utf8?: UTF8): MatchRequest;
/**
 * @param {Sparse<MatchFound>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeMatchFound(value: Sparse<MatchFound>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {MatchFound}
 */
export declare function decodeMatchFound(bytes: Uint8Array, utf8?: UTF8): MatchFound;
/**
 * @param {Sparse<GameInput>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeGameInput(value: Sparse<GameInput>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {GameInput}
 */
export declare function decodeGameInput(bytes: Uint8Array, utf8?: UTF8): GameInput;
/**
 * @param {Sparse<Snapshot>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeSnapshot(value: Sparse<Snapshot>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Snapshot}
 */
export declare function decodeSnapshot(bytes: Uint8Array, utf8?: UTF8): Snapshot;
/**
 * @param {Sparse<RoomEnd>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeRoomEnd(value: Sparse<RoomEnd>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {RoomEnd}
 */
export declare function decodeRoomEnd(bytes: Uint8Array, utf8?: UTF8): RoomEnd;
/**
 * @param {Sparse<Error>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeError(value: Sparse<Error>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Error}
 */
export declare function decodeError(bytes: Uint8Array, utf8?: UTF8): Error;
/**
 * @param {Sparse<Command>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeCommand(value: Sparse<Command>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Command}
 */
export declare function decodeCommand(bytes: Uint8Array, utf8?: UTF8): Command;
/**
 * @param {Sparse<Answer>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeAnswer(value: Sparse<Answer>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Answer}
 */
export declare function decodeAnswer(bytes: Uint8Array, utf8?: UTF8): Answer;
/**
 * @param {Sparse<View>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeView(value: Sparse<View>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {View}
 */
export declare function decodeView(bytes: Uint8Array, utf8?: UTF8): View;
/**
 * @param {Sparse<Roster>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeRoster(value: Sparse<Roster>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Roster}
 */
export declare function decodeRoster(bytes: Uint8Array, utf8?: UTF8): Roster;
/**
 * @param {Sparse<Result>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeResult(value: Sparse<Result>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Result}
 */
export declare function decodeResult(bytes: Uint8Array, utf8?: UTF8): Result;
/**
 * @param {Sparse<Dismissed>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeDismissed(value: Sparse<Dismissed>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Dismissed}
 */
export declare function decodeDismissed(bytes: Uint8Array, utf8?: UTF8): Dismissed;
/**
 * @param {Sparse<Enqueue>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeEnqueue(value: Sparse<Enqueue>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Enqueue}
 */
export declare function decodeEnqueue(bytes: Uint8Array, utf8?: UTF8): Enqueue;
/**
 * @param {Sparse<Declined>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeDeclined(value: Sparse<Declined>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Declined}
 */
export declare function decodeDeclined(bytes: Uint8Array, utf8?: UTF8): Declined;
/**
 * @param {Sparse<Hello>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeHello(value: Sparse<Hello>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Hello}
 */
export declare function decodeHello(bytes: Uint8Array, utf8?: UTF8): Hello;
/**
 * @param {Sparse<Welcome>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeWelcome(value: Sparse<Welcome>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Welcome}
 */
export declare function decodeWelcome(bytes: Uint8Array, utf8?: UTF8): Welcome;
/**
 * @param {Sparse<Join>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeJoin(value: Sparse<Join>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Join}
 */
export declare function decodeJoin(bytes: Uint8Array, utf8?: UTF8): Join;
/**
 * @param {Sparse<Waiting>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeWaiting(value: Sparse<Waiting>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Waiting}
 */
export declare function decodeWaiting(bytes: Uint8Array, utf8?: UTF8): Waiting;
/**
 * @param {Sparse<Begin>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeBegin(value: Sparse<Begin>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Begin}
 */
export declare function decodeBegin(bytes: Uint8Array, utf8?: UTF8): Begin;
/**
 * @param {Sparse<Entered>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeEntered(value: Sparse<Entered>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Entered}
 */
export declare function decodeEntered(bytes: Uint8Array, utf8?: UTF8): Entered;
/**
 * @param {Sparse<Resume>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeResume(value: Sparse<Resume>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Resume}
 */
export declare function decodeResume(bytes: Uint8Array, utf8?: UTF8): Resume;
/**
 * @param {Sparse<Leave>} value
 * @param {UTF8} [utf8]
 * @returns {OwnBytes}
 */
export declare function encodeLeave(value: Sparse<Leave>, utf8?: UTF8): OwnBytes;
/**
 * @param {Uint8Array} bytes
 * @param {UTF8} [utf8]
 * @returns {Leave}
 */
export declare function decodeLeave(bytes: Uint8Array, utf8?: UTF8): Leave;
export type UTF8 = {
    encode: (text: string) => Uint8Array;
    decode: (bytes: Uint8Array) => string;
};
export type OwnBytes = ReturnType<Uint8Array["slice"]>;
export type Sparse<T> = T extends string | number | bigint | boolean | null | Uint8Array ? T : T extends Map<infer K, infer V> ? Map<K, Sparse<V>> : T extends (infer E)[] ? Sparse<E>[] : T extends {
    type: infer N extends string;
    value: infer V;
} ? {
    type: N;
    value: Sparse<V>;
} & Partial<Omit<T, "type" | "value">> : {
    [F in keyof T]?: Sparse<T[F]>;
};
/** What every failure to decode throws. */
export declare class MalformedError extends Error {
    name: string;
}
