// Seeded draws for the processes.
import { createHash } from "node:crypto";

export class Random {
  #state;

  /** @param {...(string | number)} key */
  constructor(...key) {
    const digest = createHash("sha256").update(JSON.stringify(key)).digest();
    this.#state = Int32Array.from([0, 4, 8, 12], (at) => digest.readInt32LE(at));
  }

  /** From 0 up to 1, by the generator sfc32. */
  next() {
    const state = this.#state;
    const sum = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + sum;
    return (sum >>> 0) / 2 ** 32;
  }

  /** @type {(low: number, high: number) => number} */
  real(low, high) {
    return low + this.next() * (high - low);
  }

  /**
   * Both ends are included.
   * @type {(first: number, last: number) => number}
   */
  int(first, last) {
    return first + Math.floor(this.next() * (last - first + 1));
  }

  /** @param {number} probability */
  chance(probability) {
    return this.next() < probability;
  }

  normal(mean = 0, deviation = 1) {
    return mean + deviation * Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
  }

  /** @param {number} mean */
  exponential(mean) {
    return -mean * Math.log(1 - this.next());
  }

  /** @type {<T>(items: ArrayLike<T>) => T} */
  pick(items) {
    return items[this.int(0, items.length - 1)];
  }

  /**
   * A position in `weights`, in proportion to its weight.
   * @param {number[]} weights
   */
  weighted(weights) {
    let left = this.next() * weights.reduce((sum, weight) => sum + weight, 0);
    const at = weights.findIndex((weight) => (left -= weight) < 0);
    return at < 0 ? weights.length - 1 : at;
  }

  /**
   * From 0 up to `count`, where the chance of `k` falls about as `(k + 1) ** -skew`.
   * @param {number} count
   */
  zipf(count, skew = 1) {
    const power = 1 - skew;
    const top = Math.log(count + 1);
    const logarithm = power ? Math.log(1 + this.next() * (Math.exp(power * top) - 1)) / power : this.next() * top;
    return Math.min(count, Math.floor(Math.exp(logarithm))) - 1;
  }

  /** @type {<T>(items: Iterable<T>) => T[]} */
  shuffled(items) {
    const list = [...items];
    for (let last = list.length - 1; last > 0; last--) {
      const other = this.int(0, last);
      [list[last], list[other]] = [list[other], list[last]];
    }
    return list;
  }

  /** @type {<T>(items: Iterable<T>, count: number) => T[]} */
  sample(items, count) {
    return this.shuffled(items).slice(0, count);
  }

  /** @param {number} digits */
  hex(digits) {
    let text = "";
    while (text.length < digits) text += this.pick("0123456789abcdef");
    return text;
  }

  /**
   * Different words that can be pronounced and mean nothing.
   * @param {number} count
   */
  words(count, syllables = 2) {
    const words = /** @type {Set<string>} */ (new Set());
    while (words.size < count) {
      let word = "";
      for (let made = 0; made < syllables; made++) word += this.pick("bdfgklmnprstvz") + this.pick("aeiou");
      words.add(word + this.pick("klmnrstx"));
    }
    return [...words];
  }
}
