// The page around the canvas. Names and the host's words go in as text, never as markup.

import { BUFFS, SKILLS, TEAMS, buffLabel, nameOf } from "./looks.js";
import { summarize } from "./result.js";
import { MAX_ENERGY, MAX_HEALTH } from "./view.js";

export const $ = (selector, within = document) => within.querySelector(selector);

const KEYS = ["1 · left click", "2 · right click", "3 · Q", "4 · E"];
const FEED_LENGTH = 5;

const copyOf = (template) => $(template).content.firstElementChild.cloneNode(true);

/** Leaves a node alone if it has the text already, as it mostly has. */
function setText(node, text) {
  if (node.textContent !== String(text)) node.textContent = text;
}

const setShare = (node, share) => node.style.setProperty("--share", share);

function colored(text, color) {
  const span = Object.assign(document.createElement("span"), { textContent: text });
  span.style.color = color;
  return span;
}

/** Shows a line over the floor for a moment. */
export function flash(text) {
  $("#flash").textContent = text;
  $("#flash").animate({ opacity: [1, 1, 1, 1, 1, 0], visibility: ["visible", "visible"] }, 3000);
}

/** Shows a line over the floor for long enough to be read in a fight. */
function notify(text) {
  $("#notice").textContent = text;
  $("#notice").animate({ opacity: [1, 1, 1, 1, 1, 0] }, 7000);
}

export class Hud {
  #players;
  #view;
  #cards = []; // by seat
  #skills = [];
  #botPlayed = false;

  /** Lays the page out for a match, from its first view. */
  constructor(players, view) {
    this.#players = players;
    this.#view = view;
    for (const list of document.querySelectorAll(".team ul, #skills, #feed")) list.replaceChildren();
    $("#notice").textContent = "";
    view.actors.forEach(({ player, team, role }, seat) => {
      const card = (this.#cards[seat] = copyOf("#card"));
      $(".name", card).textContent = $(".name", card).title = nameOf(players, player);
      $(".role", card).textContent = seat === view.own.seat ? `${role}, you` : role;
      card.classList.toggle("own", seat === view.own.seat);
      $(`#team${team} ul`).append(card);
    });
    SKILLS[view.actors[view.own.seat].role].forEach(({ name, hint, icon }, i) => {
      const node = copyOf("#skill");
      $(".name", node).textContent = name;
      $(".hint", node).textContent = hint;
      $("path", node).setAttribute("d", icon);
      $("kbd", node).textContent = KEYS[i];
      this.#skills.push({ node, longest: 0 });
      $("#skills").append(node);
    });
  }

  show(view) {
    this.#view = view;
    view.actors.forEach((actor, seat) => showCard(this.#cards[seat], actor));
    const { own } = view, { alive, health, energy } = view.actors[own.seat];
    showMeter($("#health"), health, MAX_HEALTH);
    showMeter($("#energy"), energy, MAX_ENERGY);
    this.#skills.forEach((skill, i) => {
      const { cooldown = 0, ready = false } = own.skills[i] ?? {};
      skill.longest = Math.max(skill.longest, cooldown); // a view gives only what is left
      setShare(skill.node, cooldown && cooldown / skill.longest);
      setText($(".wait", skill.node), cooldown ? `${cooldown.toFixed(1)} s` : "");
      skill.node.classList.toggle("ready", ready);
    });
    const fallen = own.respawn ? `You are back in ${Math.ceil(own.respawn)} s` : "You have fallen. Watch your team, or leave.";
    setText($("#fallen"), alive ? "" : fallen);
  }

  showDeath({ victim, killer }) {
    const item = document.createElement("li");
    item.append(...(killer ? [this.#name(killer), " felled ", this.#name(victim)] : [this.#name(victim), " fell"]));
    $("#feed").append(item);
    $("#feed").children[$("#feed").children.length - 1 - FEED_LENGTH]?.remove();
  }

  showStandIns({ players, returned }) {
    const { actors, own } = this.#view;
    actors.forEach(({ player }, seat) => ($(".stand-in", this.#cards[seat]).hidden = !players.includes(player)));
    const self = actors[own.seat].player;
    this.#botPlayed ||= returned === self || players.includes(self);
    if (returned === self) notify("A bot played for you while you were away.");
  }

  summarize(result) {
    return { ...summarize(result, this.#players, this.#view), botPlayed: this.#botPlayed };
  }

  #name(id) {
    return colored(nameOf(this.#players, id), TEAMS[this.#view.actors.find(({ player }) => player === id).team].color);
  }
}

function showMeter(node, value, max) {
  setShare(node, value / max);
  setText($("b", node), value);
}

function showCard(card, { alive, health, buffs }) {
  card.classList.toggle("dead", !alive);
  setShare($(".bar", card), health / MAX_HEALTH);
  setText($(".health", card), alive ? health : "down");
  const list = $(".buffs", card);
  if (list.textContent !== buffs.map(buffLabel).join("")) list.replaceChildren(...buffs.map((b) => colored(buffLabel(b), BUFFS[b.kind].color)));
}
