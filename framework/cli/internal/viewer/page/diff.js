// Lines up two texts that have one fact on each line.

/** Above this many pairs of lines, they are matched by position instead. */
const MAX_PAIRS = 4_000_000;

const linesOf = (text) => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));

/** A line's label says which fact it gives: what precedes its colon, or else its first word. */
const labelOf = (line) => /^[^:]*:|^\s*\S*/.exec(line)[0];

/**
 * Returns a {before, after} for each line of either text, in order. A line that
 * only one of them has lacks the other field.
 */
export function align(beforeText, afterText) {
  const a = linesOf(beforeText), b = linesOf(afterText);
  const shorter = Math.min(a.length, b.length);
  let head = 0, tail = 0;
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return [
    ...byPosition(a.slice(0, head), b.slice(0, head)),
    ...byLikeness(a.slice(head, a.length - tail), b.slice(head, b.length - tail)),
    ...byPosition(a.slice(a.length - tail), b.slice(b.length - tail)),
  ];
}

function byPosition(a, b) {
  return Array.from({ length: Math.max(a.length, b.length) }, (_, i) => ({ before: a[i], after: b[i] }));
}

/** A longest common subsequence, in which two lines with one label count for less than equal ones. */
function byLikeness(a, b) {
  if (a.length * b.length > MAX_PAIRS) return byPosition(a, b);
  const labelsA = a.map(labelOf), labelsB = b.map(labelOf);
  const likeness = (i, j) => (labelsA[i] !== labelsB[j] ? 0 : a[i] === b[j] ? 3 : 2);
  const best = Array.from({ length: a.length + 1 }, () => new Uint32Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      best[i][j] = Math.max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + likeness(i, j));
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const score = i < a.length && j < b.length ? likeness(i, j) : 0;
    if (score > 0 && best[i][j] === best[i + 1][j + 1] + score) pairs.push({ before: a[i++], after: b[j++] });
    else if (i < a.length && best[i][j] === best[i + 1][j]) pairs.push({ before: a[i++] });
    else pairs.push({ after: b[j++] });
  }
  return pairs;
}

const wordsOf = (line) => line.split(/([\s,()]+)/); // with what lies between them

/** Splits a changed line into the words that stayed at each end, and those between. */
export function splitChange(before, after) {
  const a = wordsOf(before), b = wordsOf(after);
  const shorter = Math.min(a.length, b.length) - 1; // each side keeps a word to show
  let head = 0, tail = 0;
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const between = (words) => words.slice(head, words.length - tail).join("");
  return { head: b.slice(0, head).join(""), was: between(a), is: between(b), tail: b.slice(b.length - tail).join("") };
}
