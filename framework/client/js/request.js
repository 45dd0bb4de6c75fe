import { checkFields } from "./check.js";
import { JoinMode } from "./constants.js";
import { encodeFrame } from "./frames.js";

/** @import { Join, Sparse, UTF8, Waiting } from "./messages.js" */

/**
 * Which match to join.
 * @typedef {object} Request
 * @property {JoinMode} [mode] The queue by default
 * @property {string} [gameID] For the queue and for a new private room
 * @property {number} [version]
 * @property {string | null} [code] A private room's code or, to watch, also a room's id
 * @property {Uint8Array} [private] The seat's bytes that only the rules see, such as a class
 * @property {Record<string, string>} [params] The parameters of a new private room
 * @property {string} [queue] The named queue that the player would like. The server decides.
 * @property {string | null} [token] Resumes a seat or a wait instead. It comes from match.info, from onWaiting or from the server.
 * @property {(waiting: Waiting) => void} [onWaiting] Told how the wait stands, with the code of a private room
 */

const FIELDS = {
  mode: "Number", gameID: "String", version: "Number", code: "String", private: "Uint8Array", params: "Object", queue: "String",
  token: "String", onWaiting: "Function",
};

/**
 * Returns a request's Join, in memory of its own. It throws for a request that could not be sent.
 * @param {Request} request
 * @param {UTF8} [utf8]
 * @returns {Sparse<Join>}
 */
export function joinOf(request, utf8) {
  const { mode = JoinMode.Queue, gameID, version, code, queue, token, params = {} } = checkFields("request", request, FIELDS);
  // The host ignores what does not belong to the mode, and would put a player with a friend's code among strangers.
  const byGame = mode === JoinMode.Queue || mode === JoinMode.Create;
  if (byGame && code) throw new TypeError("request.code needs the mode Code, Watch or Again");
  if (mode !== JoinMode.Create && Object.keys(params).length > 0) throw new TypeError("request.params needs the mode Create");
  if (!token && !(byGame ? gameID && version : code)) throw new TypeError(`the request needs ${byGame ? "a gameID and a version" : "a code"}, or a token`);
  const join = { mode, gameID, version, code, queue, private: new Uint8Array(request.private ?? []), params: new Map(Object.entries(params)) };
  encodeFrame({ type: "Join", value: join }, utf8);
  return join;
}
