// The first screen: the player's name, the ways into a match, and any chips.

import { JoinMode } from "/minigame/client/index.js";

import { makeFan } from "./cards.js";
import { $, button, find, make, onScreen, showScreen } from "./dom.js";
import { invitation, setInvitation } from "./invitation.js";
import { fetchAccount, game, seatQueue, stakes } from "./server.js";
import { profile, resume, tab } from "./storage.js";

/** @import { Request } from "/minigame/client/index.js" */

const MAX_NAME_BYTES = 64, ACCOUNT_MS = 2000;
const EMBLEM = [53, 52, 48, 45, 42];

const nameField = find("#name", HTMLInputElement);

/** @param {number} count */
const inChips = (count) => `${count.toLocaleString("en")} ${count === 1 ? "chip" : "chips"}`;

export const playerName = () => nameField.value.trim();

/** @param {(request: Request) => void} onJoin */
export function setUpMenu(onJoin) {
  /** @param {Request} request */
  const join = (request) => {
    profile.set({ ...profile.get(), name: playerName() });
    onJoin(request);
  };
  /**
   * @param {string} form
   * @param {() => void} action
   */
  const onSubmit = (form, action) => $(form).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });

  $("#emblem").append(makeFan(EMBLEM));
  nameField.value = tab.get().name ?? profile.get().name ?? "";
  // Cutting the text while an input method composes it would break off the composition.
  nameField.addEventListener("input", (event) => (event instanceof InputEvent && event.isComposing) || limitName());
  nameField.addEventListener("compositionend", limitName);
  onSubmit("#who", () => (invitation() ? join({ mode: JoinMode.Code, code: invitation() }) : nameField.blur()));
  onSubmit("#by-code", () => {
    const code = find("#code", HTMLInputElement).value;
    if (stakes.length === 0) return join({ mode: JoinMode.Code, code });
    setInvitation(code); // which says what the room may cost
    showMenu();
  });
  if (stakes.length > 0) warnOfStakes();
  $("#quick").hidden = stakes.length > 0;
  $("#quick").onclick = () => join(game);
  $("#stakes").append(...makeStakeButtons((queue) => join({ ...game, queue })));
  $("#reclaim").onclick = () => join({ ...game, queue: seatQueue });
  $("#create").onclick = () => join({ ...game, mode: JoinMode.Create, params: { rounds: find("#rounds", HTMLSelectElement).value } });
  // A table is settled a moment after its end, or long after a player has left it.
  setInterval(() => onScreen("menu", "result") && !document.hidden && showAccount(), ACCOUNT_MS);
}

/** Fills in the warning that stands beside each way into another's room, and in the room. */
function warnOfStakes() {
  const most = Math.max(...stakes.map(({ chipsPerPoint }) => chipsPerPoint));
  for (const warning of document.querySelectorAll(".stake-warning")) {
    warning.textContent = `The room's owner can take you to a table for chips, at up to ${most} a point, without asking again.`;
  }
}

/**
 * Shows the menu, or in its place the invitation, if there is one.
 * @param {string} [problem]
 */
export function showMenu(problem = "") {
  $("#problem").textContent = problem;
  showScreen("menu");
  showAccount();
}

/** @param {(queue: string) => void} choose */
export function makeStakeButtons(choose) {
  return stakes.map(({ queue, chipsPerPoint, minChips }) => {
    const choice = make("button", "primary stake", make("b", "", `Play ${queue}`),
      make("small", "", `${inChips(chipsPerPoint)} a point`), make("small", "", `needs ${inChips(minChips)}`));
    choice.value = queue;
    choice.onclick = () => choose(queue);
    return choice;
  });
}

export async function showAccount() {
  const room = resume.get().ending?.roomID, account = await fetchAccount(room);
  if (!account) return;
  if (account.won !== undefined && room === resume.get().ending?.roomID) showWinnings(account.won);
  for (const chips of document.querySelectorAll(".chips")) chips.textContent = inChips(account.chips);
  stakes.forEach(({ minChips }, i) => (button(`#stakes > :nth-child(${i + 1})`).disabled = account.chips < minChips));
  $("#reclaim").hidden = !account.seated || !seatQueue;
  $("#unsettled").hidden = !account.unsettled;
  $("#stakes").hidden = !$("#reclaim").hidden || Boolean(account.unsettled);
}

/** @param {number} won Only the server knows it, since a loser may have had too few chips to pay in full. */
function showWinnings(won) {
  $("#winnings").textContent = won === 0 ? "No chips changed hands" : `You ${won > 0 ? "won" : "lost"} ${inChips(Math.abs(won))}`;
  $("#winnings").className = won > 0 ? "good" : won < 0 ? "bad" : "";
}

/** Takes back what was typed beyond the server's limit, which is in bytes, where maxlength counts characters. */
function limitName() {
  const caret = nameField.selectionEnd ?? nameField.value.length;
  const before = [...nameField.value.slice(0, caret)].slice(0, MAX_NAME_BYTES), after = [...nameField.value.slice(caret)];
  const text = () => before.join("") + after.join("");
  while (new TextEncoder().encode(text()).length > MAX_NAME_BYTES) (before.length > 0 ? before : after).pop();
  if (text() === nameField.value) return;
  nameField.value = text();
  nameField.setSelectionRange(before.join("").length, before.join("").length);
}
