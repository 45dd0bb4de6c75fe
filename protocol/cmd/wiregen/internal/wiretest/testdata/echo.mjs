// Reads lines of "Type hex". Prints for each what its value encodes to, or "refused".
import { readFileSync } from "node:fs";

const generated = await import(process.argv[2]);

/** @param {string} line */
function echo(line) {
  const [type, hex] = line.split(" ");
  try {
    const value = generated["decode" + type](Buffer.from(hex, "hex"));
    return Buffer.from(generated["encode" + type](value)).toString("hex");
  } catch (error) {
    return error instanceof generated.MalformedError ? "refused" : String(error);
  }
}

console.log(readFileSync(0, "utf8").split("\n").slice(0, -1).map(echo).join("\n"));
