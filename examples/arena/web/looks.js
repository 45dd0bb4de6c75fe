// What things are called, and their colours. The numbers behind them are in the
// catalogs, and reach the page only through views.

export const TEAMS = [
  { name: "Blue", color: "#5aabff" },
  { name: "Orange", color: "#ff9455" },
];

/** Each class's skills, slot 1 first. One that helps allies has its area drawn in green. */
export const SKILLS = {
  fighter: [
    { name: "Slash", hint: "cut, send a wave" },
    { name: "Dash", hint: "leap ahead" },
    { name: "Bash", hint: "stun one foe" },
    { name: "Rally", hint: "cleanse allies", helps: true },
  ],
  mage: [
    { name: "Bolt", hint: "homing poison" },
    { name: "Volley", hint: "chilling shards" },
    { name: "Blast", hint: "knock back" },
    { name: "Mend", hint: "heal an ally", helps: true },
  ],
};

export const BUFFS = {
  slow_01: { name: "slow", color: "#c9a8ff" },
  stun: { name: "stun", color: "#ffe066" },
  poison: { name: "poison", color: "#9be564" },
  chill: { name: "chill", color: "#9fe8ff" },
  other: { name: "buff", color: "#dfe6f0" },
};

export const buffLabel = ({ kind, stacks }) => BUFFS[kind].name + (stacks > 1 ? ` ×${stacks}` : "");

export const nameOf = (players, id) => players.find((p) => p.id === id)?.name || `player ${id}`;
