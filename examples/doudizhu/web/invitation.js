// The room that the player is invited to. It stays in the address, and so outlasts a reload, until they have answered.

import { $ } from "./dom.js";

/** Returns the room's code, or "". */
export const invitation = () => new URLSearchParams(location.search).get("room") ?? "";

/** @param {string} code "" ends the invitation. */
export function setInvitation(code) {
  window.history.replaceState(null, "", code ? `?room=${encodeURIComponent(code)}` : location.pathname);
  $("#menu").classList.toggle("invited", code !== "");
  $("#invited-to").textContent = code;
  $("#lobby .also-invited").textContent = code && `You are also invited to room ${code}. Leave to join it.`;
  $("#result .also-invited").textContent = code && `You are invited to room ${code}. Go to the menu to join it.`;
}

/**
 * Compares codes as the server does.
 * @param {string} a
 * @param {string} b
 */
export const sameCode = (a, b) => a.trim().toUpperCase() === b.trim().toUpperCase();

/**
 * Ends an invitation to a room that the player is in or has asked for, or a reload would ask for a second seat.
 * @param {string | null | undefined} code
 */
export function forgetInvitationTo(code) {
  if (code && sameCode(code, invitation())) setInvitation("");
}
