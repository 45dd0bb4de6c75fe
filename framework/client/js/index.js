// A player's connection to a host. docs/javascript.md is the guide.

export { Code, EndReason, JoinMode, Outcome, SeatEnd } from "./constants.js";
export { dial } from "./conn.js";
export { ClosedError, OverError, Refusal } from "./errors.js";
export { MalformedError } from "./messages.js";
export { webSocketPlatform } from "./platform.js";
export { Predictor } from "./predictor.js";
export { Timeline } from "./timeline.js";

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
