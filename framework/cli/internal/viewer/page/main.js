// The viewer: where in the recording the page is, and what moves it.

import { readAddress, writeAddress } from "./address.js";
import { NoAnswer, Restarted, ask } from "./api.js";
import { showEvidence, showFindings } from "./findings.js";
import { listenToKeys } from "./keys.js";
import { Log } from "./log.js";
import { $, notify, showHeader, showText, showVerdict } from "./panes.js";
import { Picture } from "./picture.js";
import { Search } from "./search.js";
import { formatTime } from "./time.js";

const SECOND = 1e9; // match times are in nanoseconds
const TEXT_INTERVAL_MS = 120; // between two moments while playing; frames fill the gap
const PULSE_INTERVAL_MS = 300;
const SLOW_MS = 300; // after which the page says that it is waiting, and the clock stops

const picture = new Picture();
let outline, log, search;
let goal = { step: 0 }; // {step} or {timeNs}: where the page is, or is about to be
let shown = { step: 0, timeNs: 0 }; // the last moment that arrived
let shownAs; // the seat that it is for, if any
let clock = 0; // the timeline's time, which may lie between two steps
let animation = 0; // while playing, the id of the next animation frame
let moved = false; // whether the user has chosen a place
let asking, outdated = false; // the AbortController of the request under way
let waiting = false; // whether that request is slow
let typing = false; // whether the step box holds what the user has put there
let restarted = false;

const clamp = (value, max) => Math.min(Math.max(Math.round(value), 0), max);
const speed = () => Number($("#speed").value);
const eyes = () => ($("#seat").value ? { as: $("#seat").value } : {});

/** Fetches the goal. Only one request is under way, so scrubbing builds up no queue. */
async function refresh() {
  outdated = true;
  if (waiting) asking.abort();
  if (asking || restarted) return;
  $("main").ariaBusy = "true";
  try {
    while (outdated) {
      outdated = false;
      await fetchGoal();
    }
    notify("#trouble", "");
  } catch (error) {
    fail(error);
  }
  asking = undefined;
  setWaiting(false);
  $("main").ariaBusy = "false";
}

async function fetchGoal() {
  const asked = goal, seen = eyes(), playing = Boolean(animation), { signal } = (asking = new AbortController());
  const slow = setTimeout(setWaiting, SLOW_MS, true);
  try {
    const moment = await ask("moment", { ...asked, ...seen, aheadNs: playing ? speed() * SECOND : 0 }, signal);
    setWaiting(false);
    // An answer for another seat, or from before a pause, is not what the controls say.
    if (seen.as === eyes().as && (animation || !playing || !outdated)) show(moment, seen, asked);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    clearTimeout(slow);
  }
}

function setWaiting(now) {
  if (now !== waiting) notify("#working", now && "Replaying up to that place…");
  waiting = now;
}

function fail(error) {
  pause();
  if (!(error instanceof Restarted)) return notify("#trouble", error.message);
  restarted = $("main").inert = $("footer").inert = $("#findings").inert = true;
  notify("#trouble", "");
  notify("#overwritten", "");
  notify("#restarted", "The view command has been restarted, perhaps with another recording or game. This page is from before.");
  Object.assign($("#verdict"), { className: "warn", textContent: "Out of date" });
}

function show(moment, seen, asked) {
  [shown, shownAs] = [moment, seen.as];
  hideOtherSeat();
  if (asked === goal && "step" in asked) {
    goal = { step: moment.step };
    setClock(moment.timeNs, moment.nextNs || Infinity);
  }
  if (!typing) $("#step").value = moment.step;
  const together = animation || seen.as ? 0 : moment.together;
  $("#together").textContent = together ? `(${together} more at this time)` : "";
  log.show(moment.log, moment.step, seen, Boolean(animation));
  showText(moment, outline.labels);
  showEvidence(outline.findings ?? [], { whole: !seen.as, lastStep: outline.last.step, step: moment.step });
  search.showCount();
  picture.setFrames(moment.frames, Number(seen.as ?? 0));
  picture.show(animation ? clock : moment.timeNs);
  keepPlace();
}

function keepPlace() {
  writeAddress({ step: moved ? goal.step ?? shown.step : "", as: $("#seat").value, q: search.phrase });
}

function followAddress(url) {
  const address = readAddress(url);
  $("#seat").value = address.get("as") ?? "";
  if ($("#seat").selectedIndex < 0) $("#seat").value = "0"; // a mistyped seat must not show every hand
  search.phrase = address.get("q") ?? "";
  if (address.has("step")) goToStep(Number(address.get("step")) || 0);
  changeSeat();
}

/** Until a seat's moment arrives, the panes hold what it may not know. */
function hideOtherSeat() {
  $("main").classList.toggle("other-seat", shownAs !== eyes().as);
}

function changeSeat() {
  hideOtherSeat();
  showAllFindings();
  search.update();
  keepPlace();
  refresh();
}

function showAllFindings() {
  showFindings(outline.findings ?? [], { whole: !eyes().as, lastStep: outline.last.step, diverged: outline.diverged, goToStep });
}

function setClock(time, nextStepTime) {
  clock = clamp(time, outline.last.timeNs);
  $("#timeline").value = clock;
  $("#timeline").ariaValueText = $("#time").textContent = formatTime(clock, nextStepTime);
  $("#timeline").style.setProperty("--at", `${(100 * clock) / (outline.last.timeNs || 1)}%`);
}

function goToTime(time) {
  moved = true;
  setClock(Math.ceil(time / 1e6) * 1e6); // so that the time shown is the time asked for
  goal = { timeNs: clock };
  refresh();
}

function goToStep(step) {
  moved = true;
  pause();
  // A changed game may take more steps than the recording has, which only the check tells.
  goal = { step: clamp(step, outline.checking && step < Infinity ? Number.MAX_SAFE_INTEGER : outline.last.step) };
  // The times of the two ends are known, and the next key may start from there.
  if (goal.step === 0) setClock(0);
  else if (goal.step === outline.last.step) setClock(Infinity);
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
  if (clock >= outline.last.timeNs) setClock(0);
  let before, askedAt = -Infinity;
  const advance = (now) => {
    // A hidden tab gets no frames, and should not leap ahead on its return.
    if (!waiting) setClock(clock + (Math.min(now - (before ?? now), 250) / 1000) * SECOND * speed());
    before = now;
    if (clock >= outline.last.timeNs) return goToStep(Infinity);
    animation = requestAnimationFrame(advance);
    if (!waiting && now - askedAt >= TEXT_INTERVAL_MS) {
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
  changeSeat();
}

function listen() {
  $("#first").onclick = () => goToStep(0);
  $("#back").onclick = () => stepBy(-1);
  $("#play").onclick = togglePlay;
  $("#forward").onclick = () => stepBy(1);
  $("#last").onclick = () => goToStep(Infinity);
  $("#timeline").oninput = ({ target }) => goToTime(target.valueAsNumber);
  $("#seat").onchange = changeSeat;
  listenToStepBox($("#step"));
  const sideways = (by) => (event) => (event.shiftKey ? goToTime(clock + by * SECOND) : stepBy(by));
  const keys = {
    " ": togglePlay,
    ArrowLeft: sideways(-1),
    ArrowRight: sideways(1),
    Home: () => goToStep(0),
    End: () => goToStep(Infinity),
    "[": () => turnSeat(-1),
    "]": () => turnSeat(1),
    "/": () => search.focus(),
  };
  keys.n = keys.N = () => search.jump(1);
  keys.p = keys.P = () => search.jump(-1);
  listenToKeys(keys);
  addEventListener("hashchange", ({ newURL }) => followAddress(newURL));
}

function listenToStepBox(box) {
  const go = () => {
    typing = false;
    goToStep(Number.isNaN(box.valueAsNumber) ? shown.step : box.valueAsNumber);
  };
  box.onfocus = () => animation && goToStep(shown.step);
  box.oninput = () => (typing = true);
  box.onchange = go;
  box.onblur = () => typing && go();
  box.onkeydown = ({ key }) => key === "Enter" && box.blur(); // which gives the keys back to the page
}

/** Follows the server for as long as the page is open: its verification, a slow seek, and the file. */
async function followPulse() {
  for (let lost = false; !restarted; await new Promise((resolve) => setTimeout(resolve, PULSE_INTERVAL_MS))) {
    try {
      const { checking, checked, replayed, fileChanged } = await ask("pulse");
      if (restarted) return;
      if (lost) notify("#trouble", "");
      lost = false;
      notify("#overwritten", fileChanged && "The file has changed on disk. This page still shows it as it was when the view command started: restart that to see the new one.");
      if (waiting) notify("#working", `Replaying up to that place… now ${Math.floor(100 * replayed)}% into the recording`);
      if (checking) showVerdict({ ...outline, checked });
      else if (outline.checking) takeVerdict(await ask("outline"));
    } catch (error) {
      lost = error instanceof NoAnswer;
      fail(error);
    }
  }
}

/** Shows what the verification has found, and goes there unless the user has chosen a place. */
function takeVerdict(checked) {
  outline = checked;
  showVerdict(outline);
  showAllFindings();
  search.drawMarks();
  const first = outline.findings?.findLast(({ at }) => at);
  if (first && !moved) goToStep(first.at.step);
  else if (outline.findings && goal.step !== undefined) goToStep(goal.step);
  else if (outline.findings) refresh();
}

try {
  $("#restarted button").onclick = () => location.reload();
  outline = await ask("outline");
  showHeader(outline);
  showVerdict(outline);
  await picture.load(outline);
  const nameOf = (id) => (id ? `${id}${outline.labels[`player ${id}`] ?? ""}` : "spectators");
  log = new Log({ lastStep: () => outline.last.step, nameOf, isHit: (step) => search.isHit(step), goToStep, fail });
  const changed = () => {
    log.markHits();
    keepPlace();
  };
  search = new Search({ last: () => outline.last, present: () => goal.step ?? shown.step, perspective: eyes, goToStep, changed, fail });
  listen();
  followAddress(location.href);
  if (!outline.checking) takeVerdict(outline);
  await followPulse();
} catch (error) {
  fail(error);
}
