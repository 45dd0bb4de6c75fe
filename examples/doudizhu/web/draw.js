// Draws the table of Dou Dizhu for the viewer of recordings.

import { BIDDING, FINISHED, decodeView } from "./view.js";

/**
 * @typedef {import("./view.js").View} View
 * @typedef {{id: number, name: string}} Player
 */

// The table is drawn in these units, and scaled to fit.
const WIDTH = 760, HEIGHT = 420, TITLE = 66, ROW = 116;
const CARD_WIDTH = 34, CARD_HEIGHT = 48, OVERLAP = 19;
const FELT = "#14382b", INK = "#eef3fa", FAINT = "#a5c2b4", GOLD = "#ffd479";
const RANKS = ["3", "4", "5", "6", "7", "8", "9", "T", "J", "Q", "K", "A", "2"], SUITS = "♠♥♣♦";
const SMALL_JOKER = 52, BIG_JOKER = 53, FACE_DOWN = -1;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{view: Uint8Array, views?: Map<number, Uint8Array>, players: Player[]}} frame
 */
export function draw(canvas, { view, views, players }) {
  const table = decodeView(view);
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const c = canvas.getContext("2d");
  if (!c) return;
  c.fillStyle = FELT;
  c.fillRect(0, 0, canvas.width, canvas.height);
  const scale = Math.min(canvas.width / WIDTH, canvas.height / HEIGHT);
  c.setTransform(scale, 0, 0, scale, (canvas.width - WIDTH * scale) / 2, (canvas.height - HEIGHT * scale) / 2);

  drawTitle(c, table);
  players.forEach((player, seat) => {
    const own = views?.get(player.id);
    const hand = own ? decodeView(own).hand : seat === table.viewer ? table.hand : Array(table.seats[seat].held).fill(FACE_DOWN);
    drawSeat(c, table, seat, player, hand);
  });
}

/**
 * @param {CanvasRenderingContext2D} c
 * @param {View} table
 */
function drawTitle(c, { round, rounds, phase, bid, bombs, kitty }) {
  const stage = phase === BIDDING ? "bidding" : phase === FINISHED ? "finished" : "playing";
  write(c, `Round ${round} of ${rounds}: ${stage}`, 20, 30, "bold 17px", INK);
  write(c, `${bid ? `bid ${bid}` : "no bid yet"} · bombs ${bombs}`, 20, 50, "13px", FAINT);
  write(c, "kitty", WIDTH - 132, 38, "13px", FAINT);
  drawCards(c, kitty.length ? kitty : Array(3).fill(FACE_DOWN), WIDTH - 92, 9, OVERLAP);
}

/**
 * @param {CanvasRenderingContext2D} c
 * @param {View} table
 * @param {number} seat
 * @param {Player} player
 * @param {number[]} hand
 */
function drawSeat(c, table, seat, player, hand) {
  const top = TITLE + seat * ROW, toMove = seat === table.turn && table.phase !== FINISHED;
  c.beginPath();
  c.roundRect(10, top, WIDTH - 20, ROW - 8, 8);
  c.fillStyle = "#00000038";
  c.fill();
  if (toMove) {
    c.strokeStyle = GOLD;
    c.stroke();
  }
  const role = table.phase === BIDDING ? "" : seat === table.landlord ? "landlord · " : "peasant · ";
  write(c, player.name, 20, top + 22, "bold 15px", toMove ? GOLD : INK, 400);
  write(c, `seat ${seat} · player ${player.id} · ${role}holds ${hand.length} · score ${table.seats[seat].score}`, 20, top + 41, "13px", FAINT, 400);
  drawCards(c, hand, 20, top + 51, OVERLAP);

  const left = 450, { toBeat } = table;
  write(c, toMove ? "to move" : lastMove(table, seat), left, top + 41, "13px", toMove ? GOLD : INK);
  if (seat === table.leader) drawCards(c, toBeat, left, top + 51, Math.min(OVERLAP, (WIDTH - 20 - left - CARD_WIDTH) / toBeat.length));
}

/**
 * @param {View} table
 * @param {number} seat
 * @returns {string} What the seat did last, as far as the view tells.
 */
function lastMove({ phase, turn, passes, landlord, bid, leader, toBeat, seats }, seat) {
  if (phase === FINISHED) return seat === turn ? "went out" : "";
  if ((turn - seat + seats.length) % seats.length <= passes) return "passed";
  if (phase === BIDDING) return seat === landlord ? `bid ${bid}` : "";
  return seat === leader && toBeat.length ? "played" : "";
}

/**
 * @param {CanvasRenderingContext2D} c
 * @param {number[]} cards
 * @param {number} left
 * @param {number} top
 * @param {number} spacing
 */
function drawCards(c, cards, left, top, spacing) {
  cards.forEach((id, i) => {
    const x = left + i * spacing;
    c.beginPath();
    c.roundRect(x, top, CARD_WIDTH, CARD_HEIGHT, 4);
    c.fillStyle = id === FACE_DOWN ? "#3b5b92" : "#f7f4ec";
    c.strokeStyle = "#0b0f15";
    c.fill();
    c.stroke();
    if (id === FACE_DOWN) return;
    // The letters are those of the log: B and R are the black and the red joker.
    const joker = id >= SMALL_JOKER, colour = id % 2 ? "#c0282d" : "#14181f";
    write(c, joker ? (id === BIG_JOKER ? "R" : "B") : RANKS[id >> 2], x + 3, top + 18, "bold 16px", colour);
    write(c, joker ? "★" : SUITS[id % 4], x + 3, top + 35, "14px", colour);
  });
}

/**
 * @param {CanvasRenderingContext2D} c
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {string} size
 * @param {string} colour
 * @param {number} [maxWidth]
 */
function write(c, text, x, y, size, colour, maxWidth = WIDTH) {
  c.font = `${size} system-ui, sans-serif`;
  c.fillStyle = colour;
  c.fillText(text, x, y, maxWidth);
}
