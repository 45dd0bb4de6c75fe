export { Code, EndReason, JoinMode, Outcome, SeatEnd } from "./constants.js";
export { dial } from "./conn.js";
export { ClosedError, OverError, Refusal } from "./errors.js";
export { MalformedError } from "./messages.js";
export { webSocketPlatform } from "./platform.js";
export { Predictor } from "./predictor.js";
export { Timeline } from "./timeline.js";
export type Conn = import("./conn.js").Conn;
export type Options = import("./conn.js").Options;
export type Status = import("./conn.js").Status;
export type Answer = import("./match.js").Answer;
export type Match = import("./match.js").Match;
export type Message = import("./match.js").Message;
export type Result = import("./match.js").Result;
export type View = import("./match.js").View;
export type Dismissal = import("./messages.js").Dismissed;
export type MatchInfo = import("./messages.js").Entered;
export type Player = import("./messages.js").Player;
export type StandIns = import("./messages.js").StandIns;
export type Standing = import("./messages.js").Standing;
export type UTF8 = import("./messages.js").UTF8;
export type Waiting = import("./messages.js").Waiting;
export type Platform = import("./platform.js").Platform;
export type Socket = import("./platform.js").Socket;
export type SocketEvents = import("./platform.js").SocketEvents;
export type Point = import("./predictor.js").Point;
export type Rules<State, Command> = import("./predictor.js").Rules<State, Command>;
export type Moment<V> = import("./timeline.js").Moment<V>;
export type Request = import("./request.js").Request;
/** @typedef {import("./conn.js").Conn} Conn */
/** @typedef {import("./conn.js").Options} Options */
/** @typedef {import("./conn.js").Status} Status */
/** @typedef {import("./match.js").Answer} Answer */
/** @typedef {import("./match.js").Match} Match */
/** @typedef {import("./match.js").Message} Message */
/** @typedef {import("./match.js").Result} Result */
/** @typedef {import("./match.js").View} View */
/** @typedef {import("./messages.js").Dismissed} Dismissal */
/** @typedef {import("./messages.js").Entered} MatchInfo */
/** @typedef {import("./messages.js").Player} Player */
/** @typedef {import("./messages.js").StandIns} StandIns */
/** @typedef {import("./messages.js").Standing} Standing */
/** @typedef {import("./messages.js").UTF8} UTF8 */
/** @typedef {import("./messages.js").Waiting} Waiting */
/** @typedef {import("./platform.js").Platform} Platform */
/** @typedef {import("./platform.js").Socket} Socket */
/** @typedef {import("./platform.js").SocketEvents} SocketEvents */
/** @typedef {import("./predictor.js").Point} Point */
/** @template State, Command @typedef {import("./predictor.js").Rules<State, Command>} Rules */
/** @template V @typedef {import("./timeline.js").Moment<V>} Moment */
/** @typedef {import("./request.js").Request} Request */
