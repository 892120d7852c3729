-- What SQLite adds to the schema: the record is append-only.

CREATE TRIGGER pins_stay BEFORE UPDATE ON pins BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;
CREATE TRIGGER pins_last BEFORE DELETE ON pins BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;
CREATE TRIGGER registrations_stay BEFORE UPDATE ON registrations BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;
CREATE TRIGGER registrations_last BEFORE DELETE ON registrations BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;
CREATE TRIGGER evidence_stays BEFORE UPDATE ON evidence BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;
CREATE TRIGGER evidence_lasts BEFORE DELETE ON evidence BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;
CREATE TRIGGER bundles_stay BEFORE UPDATE ON bundles BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;
CREATE TRIGGER bundles_last BEFORE DELETE ON bundles BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;
CREATE TRIGGER expiries_stay BEFORE UPDATE ON expiries BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;
CREATE TRIGGER expiries_last BEFORE DELETE ON expiries BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;
