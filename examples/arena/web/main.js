// The arena's page: from the menu to the queue, the match and its result.

import { Controls } from "./controls.js";
import { draw } from "./draw.js";
import { $, Hud, flash } from "./hud.js";
import { Playout } from "./playout.js";
import { Session } from "./session.js";
import { GAME, decodeDeath, decodeView } from "./view.js";

/** The key in sessionStorage, which outlives a reload and is each tab's own. */
const SAVED = "arena";

const FAILURES = {
  [-110]: "Your match is over.",
  [-111]: "You are now playing this match in another tab.",
};

const canvas = $("canvas"), form = $("#menu");
const controls = new Controls(canvas);
let session, match; // match is {players, playout, hud}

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

const handlers = {
  Waiting: ({ taken, seats }) => showWait(`${taken} of ${seats} seats are taken. Bots will fill the rest.`),
  Entered({ token, players }) {
    save(token);
    match = { players, playout: new Playout(), hud: match?.hud };
    controls.start((command) => session.command(command));
    $("#offline").hidden = true;
  },
  View({ time, state }) {
    const view = decodeView(state);
    match.playout.add(Number(time) / 1e9, state);
    if (!match.hud) {
      match.hud = new Hud(match.players, view);
      showScreen("match");
    }
    match.hud.show(view);
    controls.see(view);
  },
  Answer: ({ seq, text }) => controls.wasPressed(seq) && flash(text), // only a refusal is answered
  Result(result) {
    if (!match.hud) return showMenu("The server could not start the match.");
    endSession();
    match.hud.showResult(result);
    showScreen("result");
  },
  event(frame) {
    const death = decodeDeath(frame);
    if (death) match.hud?.showDeath(death);
  },
  offline() {
    if (match?.hud) $("#offline").hidden = false;
    else showWait("The server does not answer. Trying again…");
  },
  failed: ({ code, message }) => showMenu(FAILURES[code] ?? `The server says: ${message}`),
};

function begin(request) {
  match = null;
  showWait("Connecting…");
  session = new Session(form.player.value, request, handlers);
}

// The version that this page was served for, where the server tells it.
const served = fetch("/minigame/versions.json").then((response) => response.json()).catch(() => ({}));

async function join(event) {
  event.preventDefault();
  save();
  const version = (await served)[GAME.gameId] ?? GAME.version;
  begin({ type: "Join", ...GAME, version, private: new TextEncoder().encode(form.role.value) });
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
  session.leave();
  showMenu();
};
requestAnimationFrame(animate);

const { name = "", role = "fighter", token } = JSON.parse(sessionStorage.getItem(SAVED)) ?? {};
form.player.value = name;
form.role.value = role;
if (token) begin({ type: "Resume", token });
else showMenu();
