// The arena's page: from the menu to the queue, the match and its result.

import { Code, EndReason, Refusal, dial } from "/minigame/client/index.js";

import { Controls } from "./controls.js";
import { draw } from "./draw.js";
import { $, Hud, flash } from "./hud.js";
import { Playout } from "./playout.js";
import { GAME, decodeDeath, decodeView } from "./view.js";

/** The key in sessionStorage, which outlives a reload and is each tab's own. */
const SAVED = "arena";

const SERVER = `${location.origin.replace(/^http/, "ws")}/ws`;
const RETRY_MS = 1000;
/** A greeting that is refused with these is tried again for a seat, which would otherwise be lost. */
const RETRIED = [Code.Denied, Code.Busy, Code.Unavailable];

const FAILURES = {
  [Code.NoSeat]: "Your match is over.",
  [Code.Replaced]: "You are now playing this match in another tab.",
};

const canvas = $("canvas"), form = $("#menu");
const controls = new Controls(canvas);
let leave, match; // match is {players, playout, hud}

/** Shows the menu, the queue, the match or the result. */
function showScreen(screen) {
  document.body.dataset.screen = screen;
  $(`#${screen} [data-focus]`)?.focus();
}

function save(token) {
  sessionStorage.setItem(SAVED, JSON.stringify({ name: form.player.value, role: form.role.value, token }));
}

function showWait(text) {
  $("#progress").textContent = text;
  showScreen("queue");
}

function endSession() {
  controls.stop();
  save();
  $("#offline").hidden = true;
}

function showMenu(problem = "") {
  endSession();
  match = null;
  $("#problem").textContent = problem;
  showScreen("menu");
}

function showOffline(offline) {
  if (match?.hud) $("#offline").hidden = !offline;
  else if (offline) showWait("The server does not answer. Trying again…");
}

function showView({ timeMs, payload }) {
  const view = decodeView(payload);
  match.playout.add(timeMs / 1000, payload);
  if (!match.hud) {
    match.hud = new Hud(match.players, view);
    showScreen("match");
  }
  match.hud.show(view);
  controls.see(view);
}

/** Plays one match on a connection, and shows its result. */
async function play(conn, request) {
  const onWaiting = ({ taken, seats }) => showWait(`${taken} of ${seats} seats are taken. Bots will fill the rest.`);
  conn.on("status", ({ connected }) => showOffline(!connected));
  const seat = await conn.join({ ...request, onWaiting });
  save(seat.info.token);
  match = { players: seat.info.players, playout: new Playout() };
  // The first view on each connection starts the controls, which then say anew where the player is going.
  let started = false;
  conn.on("status", () => {
    started = false;
    controls.stop();
  });
  seat.on("view", (view) => {
    if (!started) {
      controls.start((command) => seat.send(command));
      match.playout = new Playout();
    }
    started = true;
    showView(view);
  });
  seat.on("answer", ({ seq, refusal }) => controls.wasPressed(seq) && flash(refusal.message)); // only a refusal is answered
  seat.on("event", (event) => {
    const death = decodeDeath(event);
    if (death) match.hud?.showDeath(death);
  });
  const result = await seat.run();
  if (result.dismissal) return showMenu(result.dismissal.text || "The server has ended your seat.");
  if (result.reason === EndReason.Exited) return;
  if (!match.hud) return showMenu("The server could not start the match.");
  endSession();
  match.hud.showResult(result);
  showScreen("result");
}

/** Dials until the server answers, and plays. The player may leave at any point. */
async function begin(request) {
  match = null;
  showWait("Connecting…");
  let conn, left = false;
  leave = () => {
    left = true;
    conn?.leave();
  };
  try {
    while (!conn && !left) {
      conn = await dial(SERVER, { name: form.player.value, reconnectMs: Infinity }).catch((error) => {
        if (error instanceof Refusal && !(request.token && RETRIED.includes(error.code))) throw error;
        if (!left) showOffline(true);
        return new Promise((done) => setTimeout(done, RETRY_MS));
      });
    }
    if (!left) await play(conn, request);
  } catch (error) {
    if (!left) showMenu(FAILURES[error.code] ?? `The server says: ${error.message}`);
  }
  conn?.close();
}

// The version that this page was served for, where the server tells it.
const served = fetch("/minigame/versions.json").then((response) => response.json()).catch(() => ({}));

async function join(event) {
  event.preventDefault();
  save();
  const version = (await served)[GAME.gameID] ?? GAME.version;
  begin({ ...GAME, version, private: new TextEncoder().encode(form.role.value) });
}

let drawnAt = 0;

function animate(now) {
  requestAnimationFrame(animate);
  const frame = match?.playout.advance((now - drawnAt) / 1000);
  drawnAt = now;
  if (frame) draw(canvas, { ...frame, players: match.players });
}

form.onsubmit = $("#again").onclick = join;
$("#change").onclick = () => showMenu();
$("#cancel").onclick = $("#leave").onclick = () => {
  leave();
  showMenu();
};
requestAnimationFrame(animate);

const { name = "", role = "fighter", token } = JSON.parse(sessionStorage.getItem(SAVED)) ?? {};
form.player.value = name;
form.role.value = role;
if (token) begin({ token });
else showMenu();
