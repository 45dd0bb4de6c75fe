// Makes the calls of prediction_test.go, for the runner's game, and prints what comes of each.

import { readFileSync } from "node:fs";

import { Predictor, Timeline } from "../../../framework/client/js/index.js";

/** @type {Predictor<{x: number, speed: number}, number>} */
const predictor = new Predictor({
  tickRate: 30,
  leap: 100,
  view: ([x, speed]) => ({ x, speed }),
  command: (runner, speed) => ({ ...runner, speed }),
  tick: ({ x, speed }) => ({ x: x + speed, speed }),
  position: ({ x }) => ({ x }),
});
/** @type {Timeline<number>} */
const timeline = new Timeline();

for (const line of readFileSync(0, "utf8").trim().split("\n")) {
  const [kind, ...fields] = line.split(" "), [micros, seq, tick, time, ...bytes] = fields.map(Number), now = micros / 1000;
  if (kind === "rtt") predictor.setRTT(now);
  if (kind === "sent") predictor.sent(now, seq, bytes[0]);
  if (kind === "view") {
    console.log(predictor.view(now, { seq, tick, timeMs: time / 1000, payload: Uint8Array.from(bytes) }));
    timeline.add(now, time / 1000, tick);
  }
  if (kind === "at") {
    const own = predictor.at(now), moment = timeline.at(now);
    if (own && moment) console.log(own.position.x, own.state.x, moment.from + (moment.to - moment.from) * moment.blend, moment.timeMs);
  }
}
