// Dials the URLs that it is given, and prints who welcomes it, up to the second time. Hosts.cs does the same.

import { Refusal, dial } from "../../../framework/client/js/index.js";

try {
  const conn = await dial(process.argv.slice(2));
  console.log(conn.status.name);
  conn.on("close", (error) => {
    if (error.cause instanceof Refusal) console.log("refused");
  });
  conn.on("status", ({ connected, name }) => {
    if (!connected) return;
    console.log(name);
    conn.close();
  });
} catch (error) {
  if (error instanceof RangeError) console.log("empty");
  else console.log(error instanceof Refusal ? "refused" : "failed");
}
