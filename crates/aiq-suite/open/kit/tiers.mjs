// Where the ten checks of a task lie. The starting code scores 0, the textbook method 0.2 and the reference 1.

/** @typedef {{ start: number, textbook: number, reference: number }} Figures */

export const STEPS_TO_TEXTBOOK = 2;
export const STEPS_TO_REFERENCE = 8;

/**
 * Each threshold lies in the middle of its step, so no program that fixes the scale sits on an edge.
 * @param {Figures} figures
 */
export function thresholds({ start, textbook, reference }) {
  /** @type {(from: number, to: number, steps: number) => number[]} */
  const between = (from, to, steps) =>
    Array.from({ length: steps }, (_, step) => Number((from + ((to - from) * (step + 0.5)) / steps).toPrecision(8)));
  return [...between(start, textbook, STEPS_TO_TEXTBOOK), ...between(textbook, reference, STEPS_TO_REFERENCE)];
}

/**
 * How many steps a figure lies above the starting code's, before rounding. The reference's lies ten above.
 * @param {Figures} figures
 * @param {number} figure
 */
export function steps({ start, textbook, reference }, figure) {
  const beyondTextbook = (figure - textbook) / (reference - textbook);
  if (beyondTextbook >= 0) return STEPS_TO_TEXTBOOK + STEPS_TO_REFERENCE * beyondTextbook;
  return (STEPS_TO_TEXTBOOK * (figure - start)) / (textbook - start);
}
