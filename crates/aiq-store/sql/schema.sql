-- One schema for SQLite and PostgreSQL. Times are Unix milliseconds, and digests are SHA-256 in hexadecimal.

-- One row. Each change updates it first, so changes take turns, and a reader can tell that one was made.
CREATE TABLE meta (
  version BIGINT NOT NULL,
  revision BIGINT NOT NULL
);
INSERT INTO meta VALUES (1, 0);

-- The record: append-only.

-- The newest reference is in force.
CREATE TABLE pins (
  number BIGINT PRIMARY KEY,
  digest TEXT NOT NULL,
  body TEXT NOT NULL,
  pinned_at BIGINT NOT NULL
);

CREATE TABLE registrations (
  slot TEXT PRIMARY KEY,
  run TEXT NOT NULL UNIQUE,
  permit TEXT NOT NULL,
  -- The reference that it was checked against.
  pin BIGINT NOT NULL REFERENCES pins,
  registered_at BIGINT NOT NULL
);

-- Each row names a signed file in the bucket of packages.
CREATE TABLE evidence (
  number BIGINT PRIMARY KEY,
  digest TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  -- A run's id; a slot for speed, and a commitment for a disclosure.
  subject TEXT NOT NULL,
  signer TEXT NOT NULL,
  bytes BIGINT NOT NULL,
  pin BIGINT NOT NULL REFERENCES pins,
  received_at BIGINT NOT NULL
);
CREATE INDEX evidence_by_subject ON evidence (subject);
CREATE UNIQUE INDEX evidence_once ON evidence (subject, kind)
  WHERE kind IN ('package', 'publication', 'withdrawal', 'speed', 'disclosure');

-- Each row names an archive in the bucket of artifacts.
CREATE TABLE bundles (
  package TEXT NOT NULL REFERENCES evidence (digest),
  position BIGINT NOT NULL,
  artifacts BIGINT NOT NULL,
  digest TEXT NOT NULL,
  bytes BIGINT NOT NULL,
  PRIMARY KEY (package, position)
);

-- Packages whose artifacts need not be kept.
CREATE TABLE expiries (
  package TEXT PRIMARY KEY REFERENCES evidence (digest),
  expired_at BIGINT NOT NULL
);

-- Operation.

CREATE TABLE tokens (
  digest TEXT PRIMARY KEY,
  role TEXT NOT NULL,
  label TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  revoked_at BIGINT
);

CREATE TABLE queue (
  package TEXT PRIMARY KEY REFERENCES evidence (digest),
  run TEXT NOT NULL UNIQUE,
  artifacts BIGINT NOT NULL,
  held BIGINT NOT NULL,
  attempt BIGINT NOT NULL,
  last_attempt BIGINT NOT NULL,
  -- The digest of the token that holds the claim.
  holder TEXT,
  claimed_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  -- Why the last claim was released.
  fault TEXT
);

CREATE TABLE holds (
  object TEXT PRIMARY KEY,
  reason TEXT NOT NULL,
  held_at BIGINT NOT NULL
);

CREATE TABLE reconciliations (
  reconciled_at BIGINT NOT NULL,
  -- A JSON list of objects.
  unreferenced TEXT NOT NULL
);

-- Results: an index that `aiq db rebuild` makes again from the record. A body is JSON.

CREATE TABLE runs (
  id BIGINT PRIMARY KEY,
  run TEXT NOT NULL UNIQUE,
  listing TEXT NOT NULL,
  -- Its place in time, as text that sorts.
  place TEXT NOT NULL,
  method TEXT NOT NULL,
  state TEXT NOT NULL,
  body TEXT NOT NULL
);
CREATE INDEX runs_in_order ON runs (listing, place);

CREATE TABLE scores (
  run BIGINT NOT NULL REFERENCES runs,
  position BIGINT NOT NULL,
  config TEXT NOT NULL,
  -- The digest of what the id meant; null in an imported run.
  definition TEXT,
  executable TEXT,
  quality DOUBLE PRECISION,
  mix_low DOUBLE PRECISION,
  mix_high DOUBLE PRECISION,
  aiq DOUBLE PRECISION,
  aiq_low DOUBLE PRECISION,
  aiq_high DOUBLE PRECISION,
  output_tokens BIGINT,
  wall_ms BIGINT,
  cost_usd DOUBLE PRECISION,
  body TEXT NOT NULL,
  PRIMARY KEY (run, position)
);

CREATE TABLE cells (
  run BIGINT NOT NULL REFERENCES runs,
  config TEXT NOT NULL,
  position BIGINT NOT NULL,
  task TEXT NOT NULL,
  domain TEXT NOT NULL,
  repeat BIGINT NOT NULL,
  status TEXT NOT NULL,
  score DOUBLE PRECISION,
  attempts BIGINT NOT NULL,
  wall_ms BIGINT,
  input_tokens BIGINT,
  output_tokens BIGINT,
  cost_usd DOUBLE PRECISION,
  PRIMARY KEY (run, config, position)
);

-- Documents that are read whole or by the page: attestations, calibrations, standings, speed and alarms.
CREATE TABLE reports (
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (kind, name)
);
