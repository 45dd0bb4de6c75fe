// Prints what a listener of "resumed" is given, over sockets that it plays by hand.

import { encodeFrame } from "../../../framework/client/js/frames.js";
import { dial } from "../../../framework/client/js/index.js";

/** @type {import("../../../framework/client/js/index.js").SocketEvents | undefined} */
let socket;
const conn = await dial("ws://host", {
  platform: {
    connect(_, events) {
      socket = events;
      setTimeout(events.open);
      // The answers to the greeting and to the request
      const answers = [encodeFrame({ type: "Welcome", value: {} }, undefined), encodeFrame({ type: "Entered", value: { self: 1, token: "T" } }, undefined)];
      return {
        send() {
          const answer = answers.shift();
          if (answer) setTimeout(() => events.message(answer.buffer));
        },
        close() {},
      };
    },
  },
});
const match = await conn.join({ gameID: "g", version: 1 });
match.on("resumed", (value) => {
  console.log(value);
  conn.close();
});
void match.run();
socket?.close("cut");
