// Draws a view of the arena, for the page beside this file and for the viewer of
// recordings. It keeps nothing between two calls, so any moment can be drawn.

import { drawAim } from "./aim.js";
import { BUFFS, SKILLS, TEAMS, nameOf } from "./looks.js";
import { thinOut } from "./names.js";
import { toFloor, toScreen } from "./turn.js";
import { MAX_ENERGY, MAX_HEALTH, between, decodeView } from "./view.js";

// In metres. +X is to the right, and +Z down.
const HALF_WIDTH = 16, HALF_DEPTH = 10, BODY = 0.5;
const MARGIN = 0.4, SCORE_HEIGHT = 2; // with room for the name of someone at the top wall

const AREA_LINGER = 0.3; // seconds
const TURN = 2 * Math.PI;
const INK = "#eef3fa", DARK = "#0b0f15", HELP = "#6fdc9a";
const LONGEST_NAME = 30;
/** With fewer pixels to a metre than this, as on a phone, long names would hide the fight. */
const SMALL_SCALE = 20, LONGEST_SMALL_NAME = 10;

/** Returns the CSS pixels to a metre, and where the middle of the floor is. */
function fit({ clientWidth: width, clientHeight: height }, turn) {
  const [across, down] = turn ? [HALF_DEPTH, HALF_WIDTH] : [HALF_WIDTH, HALF_DEPTH];
  const scale = Math.min(width / (2 * (across + MARGIN)), height / (2 * (down + MARGIN) + SCORE_HEIGHT));
  return { scale, left: width / 2, top: (height + SCORE_HEIGHT * scale) / 2 };
}

/** Returns the point of the floor that is under a pointer. */
export function floorPoint(canvas, { clientX, clientY }, turn = 0) {
  const { scale, left, top } = fit(canvas, turn), box = canvas.getBoundingClientRect();
  return toFloor({ x: (clientX - box.left - left) / scale, y: (clientY - box.top - top) / scale }, turn);
}

/**
 * Draws the moment that lies the share blend of the way from view to next, which are bytes.
 * Only the page gives a turn of the floor, the player's aim and her own predicted place, and lets names be cut short or left out.
 */
export function draw(canvas, { view, next, blend, players, turn = 0, aim = null, self = null, shortNames = false }) {
  const scene = between(decodeView(view), decodeView(next), blend);
  const width = Math.round(canvas.clientWidth * devicePixelRatio), height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const { scale, left, top } = fit(canvas, turn);
  const c = canvas.getContext("2d");
  c.reset();
  c.scale(devicePixelRatio, devicePixelRatio);
  c.translate(left, top);
  c.lineJoin = c.lineCap = "round";

  // Shapes are drawn in metres, about their own place and facing. Text is drawn in pixels.
  const at = ({ x, z, facing = 0 }, paint) => {
    c.save();
    c.scale(scale, scale);
    c.rotate((turn * TURN) / 4);
    c.translate(x, z);
    c.rotate(facing);
    paint();
    c.restore();
  };
  const small = shortNames && scale < SMALL_SCALE, longest = small ? LONGEST_SMALL_NAME : LONGEST_NAME;
  const own = scene.actors[scene.own?.seat];
  if (self && own.alive) {
    // What she is casting around herself goes with her.
    const around = scene.areas.filter(({ seat, x, z }) => seat === scene.own.seat && Math.hypot(x - own.x, z - own.z) < BODY);
    for (const area of around) Object.assign(area, { x: area.x + self.x - own.x, z: area.z + self.z - own.z });
    Object.assign(own, self);
  }
  const living = scene.actors.filter((a) => a.alive).sort((a, b) => (a === own) - (b === own) || a.z - b.z);
  at({ x: 0, z: 0 }, () => drawFloor(c));
  for (const actor of scene.actors) if (!actor.alive) at(actor, () => drawGrave(c, actor));
  for (const area of scene.areas) at(area, () => drawArea(c, area, scene.actors[area.seat]));
  if (aim && own?.alive) at({ x: own.x, z: own.z }, () => drawAim(c, aim));
  let labels = scene.actors.filter((a) => a.alive).map((a) => layOutName(c, scale, toScreen(a, turn), nameOf(players, a.player), a === own, longest));
  if (small) labels = thinOut(labels, scale, -((turn ? HALF_WIDTH : HALF_DEPTH) + MARGIN) * scale);
  const drawName = ({ label, x, y, isOwn, font }) => write(c, label, x, y, isOwn ? INK : "#b6c2d3", font);
  labels.filter(({ isOwn }) => !isOwn).forEach(drawName);
  for (const actor of living) at(actor, () => drawBody(c, actor, actor === own));
  for (const p of scene.projectiles) at(p, () => drawProjectile(c, p, scene.actors[p.seat]));
  for (const actor of living) at({ x: actor.x, z: actor.z, facing: (-turn * TURN) / 4 }, () => drawBars(c, actor));
  labels.filter(({ isOwn }) => isOwn).forEach(drawName);
  drawScore(c, scale, scene, turn);
}

function fill(c, color, trace) {
  c.beginPath();
  trace();
  c.fillStyle = color;
  c.fill();
}

function stroke(c, color, width, trace) {
  c.beginPath();
  trace();
  c.strokeStyle = color;
  c.lineWidth = width;
  c.stroke();
}

function segment(c, x1, z1, x2, z2) {
  c.moveTo(x1, z1);
  c.lineTo(x2, z2);
}

function drawFloor(c) {
  const walls = () => c.roundRect(-HALF_WIDTH, -HALF_DEPTH, 2 * HALF_WIDTH, 2 * HALF_DEPTH, 0.3);
  fill(c, "#1a222e", walls);
  fill(c, `${TEAMS[0].color}0e`, () => c.rect(-HALF_WIDTH, -HALF_DEPTH, 6, 2 * HALF_DEPTH));
  fill(c, `${TEAMS[1].color}0e`, () => c.rect(HALF_WIDTH - 6, -HALF_DEPTH, 6, 2 * HALF_DEPTH));
  stroke(c, "#ffffff09", 0.04, () => {
    for (let x = 2 - HALF_WIDTH; x < HALF_WIDTH; x += 2) segment(c, x, -HALF_DEPTH, x, HALF_DEPTH);
    for (let z = 2 - HALF_DEPTH; z < HALF_DEPTH; z += 2) segment(c, -HALF_WIDTH, z, HALF_WIDTH, z);
  });
  stroke(c, "#3d4a5d", 0.1, walls);
}

function drawGrave(c, { team }) {
  stroke(c, `${TEAMS[team].color}66`, 0.14, () => {
    segment(c, -0.3, -0.3, 0.3, 0.3);
    segment(c, -0.3, 0.3, 0.3, -0.3);
  });
}

/** An area is dashed while it can be dodged, and flashes when it hits. */
function drawArea(c, { shape, slot, due, radius, size }, caster) {
  const color = SKILLS[caster.role][slot - 1]?.helps ? HELP : TEAMS[caster.team].color;
  const outline = () => {
    if (shape === "line") {
      c.roundRect(-size, -size, radius + 2 * size, 2 * size, size);
    } else if (shape === "sector") {
      c.moveTo(0, 0);
      c.arc(0, 0, radius, (-size * TURN) / 720, (size * TURN) / 720);
      c.closePath();
    } else {
      c.arc(0, 0, radius, 0, TURN);
      c.moveTo(size, 0);
      c.arc(0, 0, size, TURN, 0, true); // the hole of a ring
    }
  };
  if (due > 0) c.setLineDash([0.2, 0.2]);
  else c.globalAlpha = Math.max(1 + due / AREA_LINGER, 0);
  fill(c, color + (due > 0 ? "1c" : "70"), outline);
  stroke(c, color, 0.05, outline);
}

/** A fighter is square and holds a sword; a mage is round and holds an orb. */
function drawBody(c, { team, role, cast, hurt }, isOwn) {
  const color = TEAMS[team].color;
  const body = () => c.roundRect(-BODY, -BODY, 2 * BODY, 2 * BODY, role === "fighter" ? 0.22 : BODY);
  if (isOwn) fill(c, "#ffffff1f", () => c.arc(0, 0, 1, 0, TURN));
  fill(c, hurt ? INK : color, body);
  stroke(c, isOwn ? INK : DARK, isOwn ? 0.11 : 0.06, body);
  if (role === "fighter") {
    const sword = () => {
      segment(c, 0.05, 0, 0.92, 0);
      segment(c, 0.28, -0.19, 0.28, 0.19);
    };
    stroke(c, DARK, 0.2, sword);
    stroke(c, INK, 0.1, sword);
  } else {
    fill(c, DARK, () => c.arc(0.48, 0, 0.23, 0, TURN));
    fill(c, INK, () => c.arc(0.48, 0, 0.17, 0, TURN));
  }
  if (cast) {
    const done = Math.min(1 - cast.left / cast.length, 1);
    stroke(c, `${INK}99`, 0.06, () => c.arc(0, 0, 0.76, -done * Math.PI, done * Math.PI));
  }
}

/** The head shows what a projectile does, and the trail whose it is. */
function drawProjectile(c, { kind }, caster) {
  const color = TEAMS[caster.team].color;
  if (kind === "blade_wave") {
    stroke(c, `${color}55`, 0.1, () => c.arc(-0.45, 0, 0.45, -0.9, 0.9));
    stroke(c, color, 0.14, () => c.arc(-0.25, 0, 0.55, -1, 1));
    return;
  }
  stroke(c, `${color}88`, 0.1, () => segment(c, -0.75, 0, 0, 0));
  if (kind === "frost_shard") fill(c, BUFFS.chill.color, () => c.ellipse(0, 0, 0.28, 0.1, 0, 0, TURN));
  else fill(c, kind === "venom_bolt" ? BUFFS.poison.color : INK, () => c.arc(0, 0, 0.2, 0, TURN));
}

/** Health and energy go above the body, and below it a pip for each stack of a buff. */
function drawBars(c, { team, health, energy, buffs }) {
  const width = 1.5, left = -width / 2, top = -1.15;
  fill(c, DARK, () => c.roundRect(left - 0.05, top - 0.05, width + 0.1, 0.36, 0.08));
  fill(c, TEAMS[team].color, () => c.rect(left, top, (width * health) / MAX_HEALTH, 0.16));
  fill(c, "#e9d8a6", () => c.rect(left, top + 0.2, (width * energy) / MAX_ENERGY, 0.06));
  const pips = buffs.flatMap(({ kind, stacks }) => Array(Math.min(stacks, 8)).fill(BUFFS[kind].color));
  pips.forEach((color, i) => {
    const x = 0.22 * (i - pips.length / 2);
    fill(c, DARK, () => c.rect(x - 0.03, 0.7, 0.28, 0.32));
    fill(c, color, () => c.rect(x + 0.03, 0.75, 0.16, 0.22));
  });
}

function write(c, text, x, y, color, font) {
  Object.assign(c, { font: `${font} system-ui, sans-serif`, textAlign: "center", fillStyle: color, strokeStyle: DARK, lineWidth: 3 });
  c.strokeText(text, x, y);
  c.fillText(text, x, y);
}

function layOutName(c, scale, { x, y }, name, isOwn, longest) {
  const letters = [...name];
  const label = letters.length > longest ? `${letters.slice(0, longest - 1).join("")}…` : name;
  const size = Math.max(0.4 * scale, 10);
  const font = `${isOwn ? "bold " : ""}${size}px`;
  c.font = `${font} system-ui, sans-serif`;
  const { width } = c.measureText(label), furthest = (c.canvas.clientWidth - width) / 2; // at a wall, it stays on the canvas
  const body = { x: x * scale, y: y * scale };
  return { label, font, isOwn, width, height: size, body, x: Math.max(Math.min(body.x, furthest), -furthest), y: (y - 1.35) * scale };
}

function drawScore(c, scale, { timeLeft, kills }, turn) {
  const seconds = Math.ceil(timeLeft - 1e-6), y = -((turn ? HALF_WIDTH : HALF_DEPTH) + 1.45) * scale;
  const size = Math.max(0.7 * scale, Math.min(scale, 14)), font = `bold ${size}px`;
  write(c, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`, 0, y, INK, font);
  write(c, `${TEAMS[0].name}  ${kills[0]}`, -5.2 * size, y, TEAMS[0].color, font);
  write(c, `${kills[1]}  ${TEAMS[1].name}`, 5.8 * size, y, TEAMS[1].color, font);
}
