// The arena's page: from the menu to the queue, the match and its result.

import { Code, EndReason } from "/minigame/client/index.js";

import { Controls } from "./controls.js";
import { Countdown } from "./countdown.js";
import { draw } from "./draw.js";
import { holdScreen } from "./hold.js";
import { $, Hud, flash } from "./hud.js";
import { Motion } from "./motion.js";
import { limitName } from "./namefield.js";
import { showSummary } from "./result.js";
import { loadSaved, updateSaved } from "./saved.js";
import { connect, enter, fetchVersions, giveUp } from "./server.js";
import { GAME, decodeDeath, decodeView } from "./view.js";

const FAILURES = {
  [Code.NoSeat]: "The match was lost: the server has restarted, or you were away for too long.",
  [Code.Replaced]: "You are now playing this match in another tab.",
};

const canvas = $("canvas"), form = $("#menu");
const controls = new Controls(canvas, { stick: $("#stick"), skills: $("#skills") });
const countdown = new Countdown($("#countdown"), $("#queue progress"));
let leave, match; // match is {players, motion, hud, standIns}

/** Shows the menu, the queue, the match or the result. */
function showScreen(screen) {
  document.body.dataset.screen = screen;
  if (screen !== "queue") countdown.set(0);
  if (screen === "menu" || screen === "result") $("#confirm").close();
}

/** Keeps the player's choices and where they are: {token, queued}, {summary}, or with neither at the menu. */
function save({ token, queued, summary } = {}) {
  updateSaved({ name: form.player.value, role: form.role.value, token, queued, summary });
}

function showWait(text, startsInMs = 0) {
  $("#queue h2").textContent = loadSaved().queued ? "Finding your match" : "Returning to your match";
  $("#progress").textContent = text;
  countdown.set(startsInMs);
  showScreen("queue");
}

function endSession() {
  controls.stop();
  save();
  $("#offline").hidden = true;
}

function showMenu(problem = "") {
  endSession();
  if (problem && match?.hud) holdScreen(form);
  match = null;
  $("#problem").textContent = problem;
  showScreen("menu");
}

/** Only a menu that was asked for gives its field the focus: one that ends a match would catch the keys that are held. */
function editChoices() {
  showMenu();
  if (!matchMedia("(pointer: coarse)").matches) form.player.focus(); // a phone would cover the menu with its keyboard
}

function showResult(summary) {
  save({ summary });
  showSummary(summary);
  $("#match").hidden = !match; // after a reload there is none to show behind it
  showScreen("result");
}

/** In a match the notice stays until the seat is back, which is later than the connection. */
function showOffline() {
  controls.stop();
  if (match?.hud) $("#offline").hidden = false;
  else showWait("The server does not answer. Trying again…");
}

function showView(payload) {
  const view = decodeView(payload);
  if (!match.hud) {
    match.hud = new Hud(match.players, view);
    if (match.standIns) match.hud.showStandIns(match.standIns);
    $("#match").hidden = false;
    showScreen("match");
  }
  match.hud.show(view);
  controls.see(view);
}

/** Plays one match on a connection, and shows its result. */
async function play(conn, request, wanted) {
  const onWaiting = ({ taken, seats, token, startsInMs }) => {
    save({ token, queued: true });
    showWait(`${taken} of ${seats} seats are taken.`, startsInMs);
  };
  const seat = await enter(conn, { ...request, onWaiting }, wanted);
  save({ token: seat.info.token });
  match = { players: seat.info.players };
  // On each connection the controls say anew where the player is going.
  const start = () => {
    $("#offline").hidden = true;
    match.motion = new Motion();
    controls.start((command) => seat.send(command), (seq, heading) => match.motion.steer(seq, heading));
  };
  start();
  seat.on("resumed", () => wanted() && start()); // a connection that is leaving may live on into the next match
  seat.on("view", (view) => {
    match.motion.see(view, conn.status.rttMs);
    showView(view.payload);
  });
  seat.on("answer", ({ seq, refusal }) => controls.wasPressed(seq) && flash(refusal.message)); // only a refusal is answered
  seat.on("standIns", (standIns) => {
    match.standIns = standIns; // which may come before the first view
    match.hud?.showStandIns(standIns);
  });
  seat.on("event", (event) => {
    const death = decodeDeath(event);
    if (death) match.hud?.showDeath(death);
  });
  const result = await seat.run();
  if (result.dismissal) return showMenu(result.dismissal.text || "The server has ended your seat.");
  if (result.reason === EndReason.Exited) return;
  if (!match.hud) return showMenu("The server could not start the match.");
  endSession();
  holdScreen($("#result"));
  showResult(match.hud.summarize(result));
}

/** Dials until the server answers, and plays. The player may leave at any point. */
async function begin({ token, queued }) {
  match = null;
  save({ token, queued });
  showWait("Connecting…");
  let conn, left = false, givingUp = false;
  leave = () => {
    left = true;
    const held = loadSaved().token;
    givingUp = Boolean(held && conn); // giveUp then closes the connection
    if (held) giveUp(held, conn);
    else conn?.leave();
  };
  const retry = () => {
    if (!left) showOffline();
    return !left;
  };
  try {
    const request = queued ? { ...(await queueRequest()), token } : { token };
    conn = await connect({ name: form.player.value, hasSeat: Boolean(token), retry });
    conn?.on("status", ({ connected }) => left || connected || showOffline());
    if (!left) await play(conn, request, () => !left);
  } catch (error) {
    if (!left) showMenu(FAILURES[error.code] ?? `The server says: ${error.message}`);
  }
  if (!givingUp) conn?.close();
}

// The version that this page was served for, where the server tells it.
const served = fetchVersions();

async function queueRequest() {
  const version = (await served)[GAME.gameID] ?? GAME.version;
  return { ...GAME, version, private: new TextEncoder().encode(form.role.value) };
}

function join(event) {
  event.preventDefault();
  begin({ queued: true });
}

function quit() {
  leave();
  showMenu();
}

function animate() {
  requestAnimationFrame(animate);
  controls.flush();
  const frame = match?.motion.frame();
  if (frame) draw(canvas, { ...frame, players: match.players, turn: controls.turn, aim: controls.aim, shortNames: true });
}

form.onsubmit = $("#again").onclick = join;
$("#change").onclick = editChoices;
$("#leave").onclick = () => $("#confirm").showModal();
$("#cancel").onclick = () => (loadSaved().queued ? quit() : $("#confirm").showModal());
$("#stay").onclick = () => $("#confirm").close();
$("#stay").autofocus = true; // in the markup, it would compete with the name field while the page loads
$("#quit").onclick = quit;
limitName(form.player, $("#full"));
requestAnimationFrame(animate);

const { name = "", role = "fighter", token, queued, summary, leaving = [] } = loadSaved();
form.player.value = name;
form.role.value = role;
for (const abandoned of leaving) giveUp(abandoned);
if (token || queued) begin({ token, queued });
else if (summary) showResult(summary);
else editChoices();
