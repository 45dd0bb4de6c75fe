// Writes match times, which are in nanoseconds, as `inspect --at` reads them.

/**
 * Writes a time as 1:02.350, with hours if it has any. It rounds up: rounded down,
 * the time of a step would belong to the step before.
 *
 * @param {number} ns
 * @param {number} [next] The time of the next step. Digits are added until the result is below it.
 * @returns {string}
 */
export function formatTime(ns, next = Infinity) {
  let digits = 3, unit = 1e6;
  while (unit > 1 && Math.ceil(ns / unit) * unit >= next) {
    digits += 3;
    unit /= 1000;
  }
  const units = Math.ceil(ns / unit), perSecond = 1e9 / unit;
  const seconds = Math.floor(units / perSecond), minutes = Math.floor(seconds / 60);
  const rest = `${pad(seconds % 60, 2)}.${pad(units % perSecond, digits)}`;
  return minutes < 60 ? `${minutes}:${rest}` : `${Math.floor(minutes / 60)}:${pad(minutes % 60, 2)}:${rest}`;
}

/**
 * @param {number} n
 * @param {number} digits
 */
const pad = (n, digits) => String(n).padStart(digits, "0");
