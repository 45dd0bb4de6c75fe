// Dou Dizhu's page: from the menu to the lobby, the table and the result.

import { Code, EndReason, JoinMode, Refusal } from "/minigame/client/index.js";

import { connect, explain, isTemporary } from "./connection.js";
import { $, find } from "./dom.js";
import { newHistory } from "./history.js";
import { forgetInvitationTo, invitation, sameCode, setInvitation } from "./invitation.js";
import { doneLeaving, giveUp } from "./leaving.js";
import { showConnecting, showWaiting } from "./lobby.js";
import { playerName, setUpMenu, showAccount, showMenu } from "./menu.js";
import { showResult } from "./scores.js";
import { fetchAccount, game, hasAccounts, pause, queueRequest, stakeOf, stakes } from "./server.js";
import { resume, tab } from "./storage.js";
import { Table } from "./table.js";

/** @import { Conn, Match, Request } from "/minigame/client/index.js" */

/** A code may be that of any game on the server. */
const OTHER_GAME = "That code is for another game.";

/** Aborted when the player leaves the present wait or match. */
let attempt = new AbortController();

/** @param {string} [problem] */
function backToMenu(problem) {
  resume.set({});
  showMenu(problem);
}

/**
 * Waits for a match and plays it, until it ends or fails, or the player leaves.
 * @param {Request} request
 */
async function enter(request) {
  attempt.abort();
  attempt = new AbortController();
  const { signal } = attempt;
  tab.set({ ...tab.get(), name: playerName() });
  const awaited = request.mode === JoinMode.Again ? resume.get().ending?.people : undefined;
  if (!request.token) resume.set({ queue: request.queue, fallback: request, awaited });
  forgetInvitationTo(request.code);
  showLeavingCost(false);
  showConnecting();
  try {
    const conn = await connect(playerName(), signal);
    if (!request.token) await doneLeaving();
    signal.throwIfAborted();
    signal.onabort = () => conn.leave();
    const match = await joinAndWait(conn, request);
    // A guest who has a seat gets that one back, whatever she has asked for.
    if (request.mode === JoinMode.Code && request.code && !sameCode(request.code, match.info.code)) setInvitation(request.code);
    await play(match);
  } catch (error) {
    const keepAsking = request.token && isTemporary(error); // as while a restarted server restores the room
    if (keepAsking) await pause();
    if (signal.aborted) return;
    const { fallback } = resume.get(), lost = request.token && error instanceof Refusal && error.code === Code.NoSeat;
    if (keepAsking) enter(request);
    else if (lost && invitation()) followInvitation();
    else if (lost && fallback) enter(fallback);
    else backToMenu(explain(error));
  }
}

/**
 * @param {Conn} conn
 * @param {Request} request
 */
function joinAndWait(conn, request) {
  return conn.join({
    ...request,
    onWaiting(waiting) {
      const { token, code, queue, gameID } = waiting, { awaited } = resume.get();
      resume.set({ token, queue, awaited, fallback: code ? { mode: JoinMode.Code, code } : queueRequest(queue) });
      if (gameID !== game.gameID) return leave(OTHER_GAME);
      forgetInvitationTo(code);
      showWaiting(conn, waiting, awaited);
    },
  });
}

/** @param {Match} match */
async function play(match) {
  const { token, code, gameID, roomID, players } = match.info, before = resume.get(), history = before.history ?? newHistory();
  // With accounts, a new seat may be one that the guest had already, and so not in the queue that she asked for.
  let queue = hasAccounts && !before.history ? "" : before.queue ?? "", running = true, free = false;
  const save = () => resume.set({ token, queue, history });
  save();
  if (gameID !== game.gameID) return leave(OTHER_GAME);
  forgetInvitationTo(code);
  const table = new Table(match, history);
  table.showStake(queue);
  match.on("view", save);
  match.on("standIns", save);
  askForQueue(() => running, (name) => {
    queue = name;
    free = stakes.length > 0 && !stakeOf(queue);
    showLeavingCost(free);
    table.showStake(queue);
    save();
  });
  const { reason, dismissal } = await match.run().finally(() => {
    running = false;
    table.close();
  });
  if (dismissal) return backToMenu(`You were removed from the table${dismissal.text ? `: ${dismissal.text}` : "."}`);
  if (reason === EndReason.Exited) return;
  const people = players.filter(({ isAI }) => !isAI).map(({ name }) => name);
  const ending = { sheet: table.sheet, aborted: reason === EndReason.Aborted, botPlayed: history.botPlayed, code, queue, roomID, free, people };
  resume.set({ ending });
  showResult(ending);
  showAccount();
}

/**
 * Asks a server with accounts which queue the guest's seat belongs to.
 * @param {() => boolean} wanted Whether to go on asking.
 * @param {(queue: string) => void} onAnswer
 */
async function askForQueue(wanted, onAnswer) {
  while (hasAccounts && wanted()) {
    const account = await fetchAccount();
    if (account?.seated && wanted()) return onAnswer(account.queue ?? "");
    await pause();
  }
}

/** @param {string} [problem] */
function leave(problem) {
  const { token } = resume.get();
  attempt.abort();
  if (token) giveUp(token);
  backToMenu(problem);
}

/** @param {boolean} free Whether the table is known to have no stake. */
function showLeavingCost(free) {
  const cost = free ? "This room plays for no chips." : "The chips that it wins or loses are yours, and you cannot play for more until the match is over.";
  $("#leaving-cost").textContent = stakes.length > 0 ? cost : "";
}

function confirmLeaving() {
  find("#leaving", HTMLDialogElement).showModal();
}

/** Where a room can be taken to a stake, nobody enters one without being told so. */
function followInvitation() {
  if (stakes.length === 0 && playerName()) enter({ mode: JoinMode.Code, code: invitation() });
  else backToMenu();
}

/** Goes where the address or the last load of this tab says. */
function start() {
  const { token, fallback, ending } = resume.get();
  setInvitation(invitation()); // shows it
  for (const abandoned of tab.get().leaving ?? []) giveUp(abandoned);
  // A seat or a wait that this tab still has comes first.
  if (token) enter({ token });
  else if (invitation()) followInvitation();
  else if (fallback) enter(fallback);
  else if (ending) showResult(ending);
  else showMenu();
}

setUpMenu(enter);
$("#really-leave").onclick = $("#to-menu").onclick = () => leave();
$("#leave").onclick = confirmLeaving;
$("#cancel").onclick = () => (resume.get().history ? confirmLeaving() : leave());
for (const opener of document.querySelectorAll(".show-rules")) opener.addEventListener("click", () => find("#rules", HTMLDialogElement).showModal());
$("#decline").onclick = () => setInvitation("");
$("#again").onclick = () => {
  const { code, queue = "" } = resume.get().ending ?? {};
  const request = code ? { mode: JoinMode.Again, code } : queueRequest(queue);
  if (request) enter(request);
};
start();
