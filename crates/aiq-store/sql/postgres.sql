-- What PostgreSQL adds to the schema, which lies in aiq_private: roles, row-level security and the public views.

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql SET search_path = '' AS $$
BEGIN
  RAISE EXCEPTION 'the record is append-only';
END
$$;

DO $$
DECLARE
  name text;
BEGIN
  -- Roles belong to the cluster, so another database may have made them.
  FOREACH name IN ARRAY ARRAY['aiq_gateway', 'aiq_public'] LOOP
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = name) THEN
      EXECUTE format('CREATE ROLE %I NOLOGIN', name);
    END IF;
    IF EXISTS (
      SELECT FROM pg_roles WHERE rolname = name AND (
        rolsuper OR rolbypassrls OR rolcanlogin OR rolcreaterole OR rolcreatedb OR rolreplication
        OR oid IN (SELECT member FROM pg_auth_members))
    ) THEN
      RAISE EXCEPTION 'the role % exists, with rights that AIQ does not give it', name;
    END IF;
  END LOOP;

  FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'aiq_private' LOOP
    EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', name);
    EXECUTE format('CREATE POLICY staff ON %I TO aiq_gateway, CURRENT_USER USING (true)', name);
  END LOOP;

  FOREACH name IN ARRAY ARRAY['pins', 'registrations', 'evidence', 'bundles', 'expiries'] LOOP
    EXECUTE format(
      'CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON %I EXECUTE FUNCTION refuse_change()', name);
  END LOOP;
END
$$;

CREATE SCHEMA aiq;

CREATE VIEW aiq.runs WITH (security_invoker) AS
  SELECT run, listing, method, state, body::json AS body FROM aiq_private.runs;

CREATE VIEW aiq.scores WITH (security_invoker) AS
  SELECT runs.run, listing, method, state, config, executable, quality, aiq, aiq_low, aiq_high, output_tokens,
    wall_ms, cost_usd
  FROM aiq_private.scores JOIN aiq_private.runs ON runs.id = scores.run;

CREATE VIEW aiq.cells WITH (security_invoker) AS
  SELECT runs.run, listing, method, state, config, task, domain, repeat, status, score, attempts, wall_ms,
    input_tokens, output_tokens, cost_usd
  FROM aiq_private.cells JOIN aiq_private.runs ON runs.id = cells.run;

-- Default privileges of the database, such as Supabase's, may have granted the new objects to other roles.
DO $$
DECLARE
  name text;
BEGIN
  FOR name IN
    SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
    FROM pg_default_acl, aclexplode(defaclacl)
    WHERE grantee <> (SELECT oid FROM pg_roles WHERE rolname = current_user)
  LOOP
    EXECUTE format('REVOKE ALL ON ALL TABLES IN SCHEMA aiq, aiq_private FROM %s', name);
    EXECUTE format('REVOKE ALL ON SCHEMA aiq, aiq_private FROM %s', name);
  END LOOP;
END
$$;

GRANT USAGE ON SCHEMA aiq_private TO aiq_gateway;
GRANT SELECT ON meta, pins, tokens TO aiq_gateway;
GRANT UPDATE (revision) ON meta TO aiq_gateway;
GRANT SELECT, INSERT ON registrations, evidence, bundles, queue, runs, scores, cells, reports TO aiq_gateway;
GRANT UPDATE (held, attempt, holder, claimed_at, expires_at, fault) ON queue TO aiq_gateway;
GRANT UPDATE (state, body) ON runs TO aiq_gateway;
GRANT UPDATE (body) ON reports TO aiq_gateway;

-- The views need these rights. Without USAGE on aiq_private, the role cannot name the tables itself.
GRANT USAGE ON SCHEMA aiq TO aiq_public;
GRANT SELECT ON aiq.runs, aiq.scores, aiq.cells, runs, scores, cells TO aiq_public;
CREATE POLICY reader ON runs FOR SELECT TO aiq_public USING (listing <> 'local');
CREATE POLICY reader ON scores FOR SELECT TO aiq_public USING (run IN (SELECT id FROM runs));
CREATE POLICY reader ON cells FOR SELECT TO aiq_public USING (run IN (SELECT id FROM runs));
