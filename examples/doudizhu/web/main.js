// Dou Dizhu's page: from the menu to the lobby, the table and the result.

import { Code, EndReason, JoinMode, Refusal } from "/minigame/client/index.js";

import { connect, explain, isTemporary } from "./connection.js";
import { $, find } from "./dom.js";
import { newHistory } from "./history.js";
import { showConnecting, showWaiting } from "./lobby.js";
import { playerName, setUpMenu, showAccount, showMenu } from "./menu.js";
import { showResult } from "./scores.js";
import { game, pause } from "./server.js";
import { place } from "./storage.js";
import { Table } from "./table.js";

/** @import { Conn, Match, Request } from "/minigame/client/index.js" */

/** Aborted when the player leaves the present wait or match. */
let visit = new AbortController();

/** Takes a room's code out of the address, or a reload would ask for a second seat. */
function forgetInvitation() {
  window.history.replaceState(null, "", location.pathname);
}

/** @param {string} [problem] */
function backToMenu(problem) {
  forgetInvitation();
  place.set({});
  showMenu(problem);
}

/**
 * Waits for a match and plays it, until it ends or fails, or the player leaves.
 * @param {Request} request
 */
async function enter(request) {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  if (!request.token) place.set({ queue: request.queue });
  forgetInvitation();
  showConnecting();
  try {
    const conn = await connect(playerName(), signal);
    signal.onabort = () => conn.leave();
    await play(await wait(conn, request));
  } catch (error) {
    const keepAsking = request.token && isTemporary(error); // as while a restarted server restores the room
    if (keepAsking) await pause();
    if (signal.aborted) return;
    const { fallback } = place.get();
    if (keepAsking) enter(request);
    else if (request.token && fallback && error instanceof Refusal && error.code === Code.NoSeat) enter(fallback);
    else backToMenu(explain(error));
  }
}

/**
 * @param {Conn} conn
 * @param {Request} request
 */
function wait(conn, request) {
  return conn.join({
    ...request,
    onWaiting(waiting) {
      const { token, code, queue } = waiting;
      place.set({ token, queue, fallback: code ? { mode: JoinMode.Code, code } : { ...game, queue } });
      showWaiting(conn, waiting);
    },
  });
}

/** @param {Match} match */
async function play(match) {
  const { token, code, gameID } = match.info, { queue = "", history = newHistory() } = place.get();
  if (gameID !== game.gameID) {
    match.close(); // a code may be that of any game on the server
    return backToMenu("That code is for another game.");
  }
  const table = new Table(match, history, queue), save = () => place.set({ token, queue, history });
  save();
  match.on("view", save);
  const { reason, dismissal } = await match.run().finally(() => table.close());
  if (dismissal) return backToMenu(`You were removed from the table${dismissal.text ? `: ${dismissal.text}` : "."}`);
  if (reason === EndReason.Exited) return;
  const ending = { sheet: table.sheet, aborted: reason === EndReason.Aborted, code, queue };
  place.set({ ending });
  showResult(ending);
  showAccount();
}

function leave() {
  visit.abort();
  backToMenu();
}

/** Goes where the address or the last load of this tab says. */
function start() {
  const invitation = new URLSearchParams(location.search).get("room"), { token, ending } = place.get();
  // A seat or a wait that this tab still has comes first.
  if (token && invitation) place.set({ ...place.get(), fallback: { mode: JoinMode.Code, code: invitation } });
  if (token) enter({ token });
  else if (invitation && playerName()) enter({ mode: JoinMode.Code, code: invitation });
  else if (invitation) showMenu("", invitation);
  else if (ending) showResult(ending);
  else showMenu();
}

setUpMenu(enter);
$("#cancel").onclick = $("#decline").onclick = $("#really-leave").onclick = $("#to-menu").onclick = leave;
$("#leave").onclick = () => find("#leaving", HTMLDialogElement).showModal();
$("#again").onclick = () => {
  const { code, queue } = place.get().ending ?? {};
  enter(code ? { mode: JoinMode.Again, code } : { ...game, queue });
};
start();
