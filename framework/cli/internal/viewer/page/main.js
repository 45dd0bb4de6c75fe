// The viewer: where in the recording the page is, and what moves it.

import { $, formatTime, notify, showDifference, showHeader, showLog, showText, showVerdict } from "./panes.js";
import { Picture } from "./picture.js";

const SECOND = 1e9; // match times are in nanoseconds
const TEXT_INTERVAL_MS = 120; // between two moments while playing; frames fill the gap
const VERDICT_INTERVAL_MS = 200;

const picture = new Picture();
let outline;
let goal = { step: 0 }; // {step} or {timeNs}: where the page is, or is about to be
let shown = { step: 0, timeNs: 0 }; // the last moment that arrived
let clock = 0; // the timeline's time, which may lie between two steps
let animation = 0; // while playing, the id of the next animation frame
let moved = false; // whether the user has chosen a place
let asking = false, outdated = false, addressTimer;

const lastPlace = () => outline.divergence ?? outline.last;
const clamp = (value, max) => Math.min(Math.max(Math.round(value), 0), max);
const speed = () => Number($("#speed").value);

async function ask(what, query = {}) {
  const response = await fetch(`api/${what}?${new URLSearchParams(query)}`).catch(() => {
    throw new Error("The view command does not answer. Has it stopped?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Fetches the goal. Only one request is under way, so scrubbing builds up no queue. */
async function refresh() {
  outdated = true;
  if (asking) return;
  asking = true;
  $("main").ariaBusy = "true";
  try {
    while (outdated) {
      outdated = false;
      const seat = $("#seat").value, asked = goal;
      const moment = await ask("moment", { ...asked, ...(seat && { as: seat }), aheadNs: animation ? speed() * SECOND : 0 });
      show(moment, Number(seat), asked);
    }
    notify("#trouble", "");
  } catch (error) {
    pause();
    notify("#trouble", error.message);
  }
  asking = false;
  $("main").ariaBusy = "false";
}

function show(moment, viewer, asked) {
  shown = moment;
  if (moment.divergence) pause();
  if (asked === goal && ("step" in asked || moment.divergence)) {
    goal = { step: moment.step };
    setClock(moment.timeNs);
  }
  $("#step").value = moment.step;
  showLog(moment);
  showText(moment);
  // A game that is not deterministic may get a step right now that it got wrong before.
  const divergence = moment.divergence ?? outline.divergence;
  if (divergence?.step === moment.step) showDifference(divergence);
  picture.setFrames(moment.frames, viewer);
  picture.show(animation ? clock : moment.timeNs);
  clearTimeout(addressTimer); // browsers limit how often the address may change
  addressTimer = setTimeout(writeAddress, 250);
}

function writeAddress() {
  const seat = $("#seat").value;
  if (moved) history.replaceState(null, "", `#step=${shown.step}${seat && `&as=${seat}`}`);
}

function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  $("#seat").value = address.get("as") ?? "";
  if ($("#seat").selectedIndex < 0) $("#seat").value = "";
  if (address.has("step")) goToStep(Number(address.get("step")) || 0);
  else refresh();
}

function setClock(time) {
  clock = clamp(time, lastPlace().timeNs);
  $("#timeline").value = clock;
  $("#timeline").ariaValueText = $("#time").textContent = formatTime(clock);
  $("#timeline").style.setProperty("--at", `${(100 * clock) / (outline.last.timeNs || 1)}%`);
}

function goToTime(time) {
  moved = true;
  setClock(time);
  goal = { timeNs: clock };
  refresh();
}

function goToStep(step) {
  moved = true;
  pause();
  goal = { step: clamp(step, lastPlace().step) };
  // The times of the two ends are known, and the next key may start from there.
  if (goal.step === 0) setClock(0);
  else if (goal.step === lastPlace().step) setClock(Infinity);
  refresh();
}

const stepBy = (steps) => goToStep((goal.step ?? shown.step) + steps);

function pause() {
  cancelAnimationFrame(animation);
  animation = 0;
  $("#play").textContent = "Play";
}

function togglePlay() {
  if (animation) {
    pause();
    goToTime(clock);
    return;
  }
  if (clock >= lastPlace().timeNs) setClock(0);
  let before, askedAt = -Infinity;
  const advance = (now) => {
    // A hidden tab gets no frames, and should not leap ahead on its return.
    setClock(clock + (Math.min(now - (before ?? now), 250) / 1000) * SECOND * speed());
    before = now;
    if (clock >= lastPlace().timeNs) return goToStep(Infinity);
    animation = requestAnimationFrame(advance);
    if (now - askedAt >= TEXT_INTERVAL_MS) {
      askedAt = now;
      goToTime(clock);
    }
    picture.show(clock);
  };
  animation = requestAnimationFrame(advance);
  $("#play").textContent = "Pause";
}

function turnSeat(by) {
  const seat = $("#seat");
  seat.selectedIndex = (seat.selectedIndex + by + seat.length) % seat.length;
  refresh();
}

function onKey(event) {
  const sideways = (by) => (event.shiftKey ? goToTime(clock + by * SECOND) : stepBy(by));
  const action = {
    " ": togglePlay,
    ArrowLeft: () => sideways(-1),
    ArrowRight: () => sideways(1),
    Home: () => goToStep(0),
    End: () => goToStep(Infinity),
    "[": () => turnSeat(-1),
    "]": () => turnSeat(1),
  }[event.key];
  // Some keyboards need AltGr, which reads as Ctrl and Alt, or Option for a bracket.
  const browsers = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
  if (!action || browsers || event.target === $("#step")) return;
  event.preventDefault();
  action();
}

function listen() {
  $("#first").onclick = () => goToStep(0);
  $("#back").onclick = () => stepBy(-1);
  $("#play").onclick = togglePlay;
  $("#forward").onclick = () => stepBy(1);
  $("#last").onclick = $("#diverged button").onclick = () => goToStep(Infinity);
  $("#timeline").oninput = ({ target }) => goToTime(target.valueAsNumber);
  $("#step").onfocus = pause;
  $("#step").onchange = ({ target }) => goToStep(target.valueAsNumber || 0);
  $("#seat").onchange = refresh;
  // While playing, a row is replaced before a click on it would end.
  $("#log").onpointerdown = ({ target, button }) => {
    const row = target.closest("li");
    if (!row || button !== 0) return;
    $("#log").classList.toggle("unfolded", row.hasAttribute("aria-current"));
    if (!row.hasAttribute("aria-current")) goToStep(Number(row.dataset.step));
  };
  addEventListener("keydown", onKey);
  addEventListener("hashchange", readAddress);
}

/** Follows the server's verification, and goes to a bad step unless the user is looking at one before it. */
async function followVerdict() {
  for (showVerdict(outline); outline.checking; showVerdict(outline)) {
    await new Promise((resolve) => setTimeout(resolve, VERDICT_INTERVAL_MS));
    outline = await ask("outline");
  }
  if (outline.divergence && (!moved || shown.step > outline.divergence.step)) goToStep(Infinity);
}

try {
  outline = await ask("outline");
  showHeader(outline);
  await picture.load(outline);
  listen();
  readAddress();
  await followVerdict();
} catch (error) {
  notify("#trouble", error.message);
}
