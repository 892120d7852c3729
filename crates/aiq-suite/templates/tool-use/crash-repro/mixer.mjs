// The logger's checksum and its add-rotate-xor mixer.
import { CRC_POLYNOMIAL } from "./profile.mjs";

export function crc16(bytes, start) {
  let crc = start;
  for (const byte of bytes) {
    crc ^= byte << 8;
    for (let bit = 0; bit < 8; bit += 1) crc = ((crc << 1) ^ (crc & 0x8000 ? CRC_POLYNOMIAL : 0)) & 0xffff;
  }
  return crc;
}

const rotateLeft = (word, by) => (word << by) | (word >>> (32 - by));

/** Mixes four 32-bit words, in one step for each rotation. */
export function mix(words, rotations, salt = 0) {
  const state = Uint32Array.from(words);
  for (const [step, rotation] of rotations.entries()) {
    const [sum, addend, rotated] = step % 2 === 0 ? [0, 1, 3] : [2, 3, 1];
    state[sum] += state[addend] ^ salt;
    state[rotated] = rotateLeft(state[rotated] ^ state[sum], rotation);
  }
  return [...state];
}
