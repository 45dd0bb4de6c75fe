// A strict TypeScript client of the installed package. The manual quotes it.

import { Code, EndReason, JoinMode, OverError, Refusal, dial } from "minigame-client";
import type { Conn, Result, View, Waiting } from "minigame-client";

const views: View[] = [];
const draw = (view: View): number => views.push(view);

export async function play(url: string): Promise<Result> {
  const conn = await dial(url, { name: "Ann" });
  const match = await conn.join({ gameID: "solo", version: 1 });
  match.on("view", (view) => draw(view));
  const ended = match.run();

  try {
    await match.call({ opcode: 3, payload: Uint8Array.of(1) });
  } catch (error) {
    if (error instanceof Refusal) console.log("refused with", error.code);
  }
  match.send({ opcode: 2, payload: new Uint8Array() });

  const result = await ended;
  conn.close();
  return result;
}

export async function host(conn: Conn): Promise<boolean> {
  try {
    const match = await conn.join({
      mode: JoinMode.Create, gameID: "notes", version: 1, params: { topic: "tea" },
      onWaiting: ({ code, names }) => console.log(`Share ${code}. Here so far: ${names.join(", ")}`),
    });
    return (await match.run()).reason === EndReason.Finished;
  } catch (error) {
    if (error instanceof OverError || (error instanceof Refusal && error.code === Code.Busy)) return false;
    throw error;
  }
}

export async function resumeOrJoin(conn: Conn, storage: Storage): Promise<Result> {
  const request = { gameID: "rps", version: 1, onWaiting: ({ token }: Waiting) => storage.setItem("token", token) };
  const match = await conn.join({ ...request, token: storage.getItem("token") }).catch((error: unknown) => {
    if (error instanceof Refusal && error.code === Code.NoSeat) return conn.join(request);
    throw error;
  });
  storage.setItem("token", match.info.token);
  const result = await match.run();
  storage.removeItem("token");
  return result;
}

export const modes: JoinMode[] = [JoinMode.Code, JoinMode.Watch];

export async function mistakes(conn: Conn): Promise<void> {
  // @ts-expect-error A string is no bytes.
  const match = await conn.join({ private: "mage" });
  // @ts-expect-error It is gameID.
  await conn.join({ gameId: "solo" });
  // @ts-expect-error There is no such event.
  match.on("snapshot", draw);
  // @ts-expect-error An event is no view.
  match.on("event", draw);
}
