// Decodes a field logger's capture. Numbers are little-endian.
//
//   header  magic (4), version (1), channels (1)
//   frame   type (1), length (1), payload (length), checksum (2)
//
// A frame's checksum covers its type, length and payload, and starts from the checksum of the frame before.
import { crc16, mix } from "./mixer.mjs";
import * as profile from "./profile.mjs";

const HEADER_SIZE = 6;

/** The capture is malformed. */
export class Rejection extends Error {}

/** The decoder broke one of its own invariants. */
export class Crash extends Error {
  constructor(site) {
    super(`assertion ${site} failed`);
    this.site = site;
  }
}

function expect(condition, complaint) {
  if (!condition) throw new Rejection(complaint);
}

function assert(condition, site) {
  if (!condition) throw new Crash(site);
}

const hex = (word) => word.toString(16).padStart(8, "0");
const same = (words, others) => words.every((word, at) => word === others[at]);
const fits = (words, { mask, bits }) => words.every((word, at) => ((word & mask[at]) ^ bits[at]) === 0);

function readWords(payload, count) {
  expect(payload.length === count * 4, `the payload must have ${count * 4} bytes`);
  return Array.from({ length: count }, (_, at) => payload.readUInt32LE(at * 4));
}

function readHeader(bytes) {
  expect(bytes.length >= HEADER_SIZE, "the header is cut short");
  expect(bytes.readUInt32LE(0) === profile.MAGIC, "this is not a capture");
  const [version, channels] = bytes.subarray(4);
  expect(Object.values(profile.VERSIONS).includes(version), `version ${version} is unknown`);
  expect(channels >= 1 && channels <= profile.MAX_CHANNELS, `a logger cannot have ${channels} channels`);
  if (version === profile.VERSIONS.legacy) assert(channels <= profile.LEGACY_TABLE_SIZE, "channel-table");
  return channels;
}

function note(link, payload) {
  link.trace(`  ${JSON.stringify(payload.toString("latin1"))}`);
}

function signal(link, payload) {
  const transition = profile.TRANSITIONS[link.state][payload[0]];
  expect(payload.length === 1 && transition !== undefined, "the signal is unknown");
  link.state = transition[0];
  link.window = (link.window + transition[1]) & 0xff;
  link.trace(`  state ${link.state}, window ${link.window}`);
}

/** The payload is a channel, a count of samples, and pairs of a run's length and its value. */
function samples(link, payload) {
  expect(payload.length >= 2 && payload.length % 2 === 0, "the runs are cut short");
  const [channel, count] = payload;
  expect(channel < link.channels, `there is no channel ${channel}`);
  const values = [];
  for (let at = 2; at < payload.length; at += 2) values.push(...Array(payload[at]).fill(payload[at + 1]));
  expect((values.length & 0xff) === count, "the runs do not add up to the count");
  assert(values.length <= profile.SAMPLE_BUFFER_SIZE, "sample-buffer");
  link.samples.push(...values.map((value) => ({ channel, value })));
}

function drain(link, payload) {
  expect(payload.length === 0, "a drain has no payload");
  assert(link.window !== profile.CLOSED_WINDOW, "drain-window");
  link.window = 0;
}

function rekey(link, payload) {
  const key = mix(readWords(payload, 4), profile.REKEY.rotations);
  link.trace(`  key ${key.map(hex).join(" ")}`);
  assert(!same(key, profile.REKEY.factoryKey), "key-reuse");
}

function pairing(link, payload) {
  const { nonceBits, start, loggerRotations, stationRotations, broadcastId } = profile.PAIRING;
  const [logger, station] = readWords(payload, 2);
  expect(Math.max(logger, station) < 2 ** nonceBits, `a nonce has ${nonceBits} bits`);
  const id = mix(mix(start, loggerRotations, logger), stationRotations, station);
  link.trace(`  id ${id.map(hex).join(" ")}`);
  assert(!same(id, broadcastId), "pairing-clash");
}

function token(link, payload, kind) {
  const { stamp, rotations, reserved } = profile.TOKENS[kind];
  const words = readWords(payload, 4);
  expect(fits(words, stamp), `the ${kind} lacks its issuer's stamp`);
  const slot = mix(words, rotations);
  link.trace(`  slot ${slot.map(hex).join(" ")}`);
  assert(!fits(slot, reserved), `${kind}-slot`);
}

const HANDLERS = { note, signal, samples, drain, rekey, pairing };

/** The samples in a Buffer. `trace` is given a line for each step. */
export function decode(bytes, trace = () => {}) {
  const link = { channels: readHeader(bytes), state: 0, window: 0, samples: [], trace };
  trace(`header, ${link.channels} channels`);
  let checksum = profile.CRC_START;
  for (let at = HEADER_SIZE; at < bytes.length; ) {
    const end = at + 2 + (bytes[at + 1] ?? 0);
    expect(end + 2 <= bytes.length, `the frame at byte ${at} is cut short`);
    checksum = crc16(bytes.subarray(at, end), checksum);
    expect(bytes.readUInt16LE(end) === checksum, `the frame at byte ${at} needs checksum 0x${checksum.toString(16)}`);
    const frame = profile.FRAMES.find(({ type }) => type === bytes[at]);
    expect(frame !== undefined, `frame type ${bytes[at]} is unknown`);
    trace(`byte ${at}: ${frame.kind}`);
    expect((frame.state ?? link.state) === link.state, `a ${frame.kind} frame needs state ${frame.state}`);
    (HANDLERS[frame.kind] ?? token)(link, bytes.subarray(at + 2, end), frame.kind);
    at = end + 2;
  }
  return link.samples;
}
