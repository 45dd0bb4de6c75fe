// The wait for a match: in a queue, or in a private room with a link to share.

import { explain } from "./connection.js";
import { $, find, make, onScreen, showScreen } from "./dom.js";
import { makeStakeButtons } from "./menu.js";
import { stakeOf, stakes } from "./server.js";

/** @import { Conn, Waiting } from "/minigame/client/index.js" */

const link = find("#link", HTMLInputElement);
/** @type {ReturnType<typeof setTimeout> | undefined} */
let countdown;

/** @param {string} title */
function showLobby(title) {
  clearTimeout(countdown);
  $("#lobby h2").textContent = title;
  for (const part of ["#seats", "#progress", "#queue-stake", "#lobby .problem", "#party"]) $(part).replaceChildren();
  for (const part of ["#invite", "#begin", "#dequeue", "#free-room", "#lobby .stake-warning"]) $(part).hidden = true;
  showScreen("lobby");
}

export const showConnecting = () => showLobby("Connecting…");

/**
 * @param {Conn} conn
 * @param {Waiting} waiting
 * @param {string[]} [awaited] The people of the last match, if the room is to play again.
 */
export function showWaiting(conn, { code, taken, seats, owner, names, queue, startsInMs }, awaited = []) {
  const inRoom = code !== "" && queue === "";
  showLobby(inRoom ? "Private room" : "Finding players…");
  const missing = inRoom ? notYetBack(awaited, names) : [];
  for (let i = 0; i < seats; i++) {
    const name = names[i] ?? (i === 0 ? conn.status.name : "Another player");
    const friend = missing[i - taken];
    $("#seats").append(i < taken ? make("li", "taken", name) : make("li", "", friend === undefined ? "Free seat" : `Waiting for ${friend}…`));
  }
  $("#dequeue").hidden = inRoom || !owner;
  $("#dequeue").onclick = () => attempt(() => conn.dequeue());
  if (!inRoom) {
    const stake = stakeOf(queue);
    if (stake) $("#queue-stake").textContent = `${stake.chipsPerPoint} chips a point`;
    if (startsInMs > 0) countDownTo(performance.now() + startsInMs);
    else $("#progress").textContent = "It starts when the seats are taken.";
    return;
  }
  $("#invite").hidden = false;
  $("#free-room").hidden = stakes.length === 0;
  $("#room-code").textContent = code;
  link.value = `${location.origin}${location.pathname}?room=${encodeURIComponent(code)}`;
  $("#share").textContent = "share" in navigator ? "Share link" : "Copy link";
  $("#progress").textContent = owner ? "It starts when your friends are here." : `It starts when all are here, or when ${names[0]} says so.`;
  $("#lobby .stake-warning").hidden = owner;
  if (!owner) return;
  $("#begin").hidden = false;
  $("#begin").onclick = () => attempt(() => conn.begin());
  const choices = makeStakeButtons((name) => attempt(() => conn.enqueue(name)));
  if (choices.length > 0) $("#party").append(make("p", "", "Or go to a table for chips together:"), make("div", "choices", ...choices));
}

/**
 * Returns the people who are not in the room. Names need not be unique.
 * @param {string[]} people
 * @param {string[]} present
 */
function notYetBack(people, present) {
  const missing = [...people];
  for (const name of present) if (missing.includes(name)) missing.splice(missing.indexOf(name), 1);
  return missing;
}

/** @param {number} start By performance.now(). */
function countDownTo(start) {
  const leftMs = start - performance.now();
  $("#progress").textContent = leftMs > 0 ? `Bots take the free seats in ${Math.ceil(leftMs / 1000)} s.` : "Starting…";
  if (leftMs > 0 && onScreen("lobby")) countdown = setTimeout(() => countDownTo(start), leftMs % 1000);
}

/** @param {() => void | Promise<void>} action It fails while offline, or if the server declines. */
async function attempt(action) {
  try {
    await action();
  } catch (error) {
    $("#lobby .problem").textContent = explain(error);
  }
}

$("#share").onclick = async () => {
  if (typeof navigator.share === "function") {
    await navigator.share({ title: document.title, url: link.value }).catch(() => {}); // the player has changed their mind
    return;
  }
  // Unlike navigator.clipboard, this works over plain HTTP, as on a home network.
  link.select();
  $("#share").textContent = document.execCommand("copy") ? "Copied" : "Copy it by hand";
};
