// The driver in Node.

import { createInterface } from "node:readline";

import { drive } from "./driver.js";

const obey = drive(console.log, (text) => new TextEncoder().encode(text));
createInterface(process.stdin).on("line", obey).on("close", () => process.exit());
