// What things are called, and their colours. The numbers behind them are in the
// catalogs, and reach the page only through views.

export const TEAMS = [
  { name: "Blue", color: "#5aabff" },
  { name: "Orange", color: "#ff9455" },
];

/** Each class's skills, slot 1 first. One that helps allies has its area drawn in green. An icon is an SVG path. */
export const SKILLS = {
  fighter: [
    { name: "Slash", hint: "cut, send a wave", icon: "M5 19 19 5M19 5h-4M19 5v4M6 13l5 5" },
    { name: "Dash", hint: "leap ahead", icon: "M5 6l6 6-6 6M13 6l6 6-6 6" },
    { name: "Bash", hint: "stun one foe", icon: "M12 3l7 3v6c0 4-3 7-7 9-4-2-7-5-7-9V6z" },
    { name: "Rally", hint: "cleanse allies", icon: "M6 21V4h12l-3 4.5 3 4.5H6", helps: true },
  ],
  mage: [
    { name: "Bolt", hint: "homing poison", icon: "M13 3 5 14h6l-1 7 9-12h-6z" },
    { name: "Volley", hint: "chilling shards", icon: "M12 15V3M8 16 3 7M16 16l5-9M12 20v1" },
    { name: "Blast", hint: "knock back", icon: "M12 3v4M12 17v4M3 12h4M17 12h4M6 6l2.5 2.5M18 6l-2.5 2.5M6 18l2.5-2.5M18 18l-2.5-2.5" },
    { name: "Mend", hint: "heal an ally", icon: "M9 4h6v5h5v6h-5v5H9v-5H4V9h5z", helps: true },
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
