// Asks the view command, and notices when another run of it has taken its address.

/**
 * @typedef {{step: number, timeNs: number}} Place
 * @typedef {Record<string, string | number>} Query
 */

/** The answer came from another run of the command, which may show another recording. */
export class Restarted extends Error {}

/** The command could not be reached. */
export class NoAnswer extends Error {}

/** @type {string | null} */
let viewerId = null;

/**
 * @param {string} what
 * @param {Query} query
 * @param {AbortSignal} [signal]
 */
async function request(what, query, signal) {
  const parameters = new URLSearchParams(Object.entries(query).map(([key, value]) => [key, String(value)]));
  const response = await fetch(`api/${what}?${parameters}`, { signal }).catch((error) => {
    throw signal?.aborted ? error : new NoAnswer("The view command does not answer. Has it stopped?");
  });
  const id = response.headers.get("Viewer-Id");
  viewerId ??= id;
  if (id !== viewerId) throw new Restarted();
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @template T
 * @param {string} what
 * @param {Query} [query]
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function ask(what, query = {}, signal) {
  return (await request(what, query, signal)).json();
}

/**
 * Calls use with each line of an answer, as it arrives.
 *
 * @template T
 * @param {string} what
 * @param {Query} query
 * @param {AbortSignal} signal
 * @param {(line: T) => void} use
 */
export async function askForLines(what, query, signal, use) {
  const reader = (await request(what, query, signal)).body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; reader; ) {
    const { value, done } = await reader.read();
    signal.throwIfAborted();
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) use(JSON.parse(line));
  }
}
