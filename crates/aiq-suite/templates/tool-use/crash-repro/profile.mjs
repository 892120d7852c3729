// The constants of this firmware build.

export const MAGIC = __MAGIC__;
export const VERSIONS = { legacy: __LEGACY__, current: __CURRENT__ };
export const MAX_CHANNELS = __MAX_CHANNELS__;
export const LEGACY_TABLE_SIZE = __LEGACY_TABLE_SIZE__;
export const SAMPLE_BUFFER_SIZE = __SAMPLE_BUFFER_SIZE__;
export const CRC_POLYNOMIAL = __CRC_POLYNOMIAL__;
export const CRC_START = __CRC_START__;

/** Each kind of frame, with its type byte and the link state that it needs, if any. */
export const FRAMES = [
  __FRAMES__
];

/** For each link state and signal, the next state and what is added to the window. */
export const TRANSITIONS = [
  __TRANSITIONS__
];
export const CLOSED_WINDOW = __CLOSED_WINDOW__;

export const REKEY = {
  rotations: __REKEY_ROTATIONS__,
  factoryKey: __FACTORY_KEY__,
};

export const PAIRING = {
  nonceBits: __NONCE_BITS__,
  start: __PAIRING_START__,
  loggerRotations: __LOGGER_ROTATIONS__,
  stationRotations: __STATION_ROTATIONS__,
  broadcastId: __BROADCAST_ID__,
};

/** A token must bear its issuer's stamp, and is filed in the slot that it mixes to. */
export const TOKENS = {
  __TOKENS__
};
