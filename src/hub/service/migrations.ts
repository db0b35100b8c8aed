// The hub's PostgreSQL schema, as a list of migrations, and the code that applies those that are missing.
import { KedgeError } from "../../model/errors.ts";
import type { HubDatabase } from "./sql.ts";

/**
 * Only ever added to. Users' text is kept as JSON in `text` columns, which holds any character and keeps the bytes that
 * were hashed. Ids compare as bytes, which is quicker and pages alike under every locale.
 */
const MIGRATIONS = [
  `CREATE TABLE projects (
     id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
     name text NOT NULL UNIQUE,
     seed text NOT NULL,
     public_key text NOT NULL,
     requires_review boolean NOT NULL DEFAULT false,
     log_size integer NOT NULL DEFAULT 0,
     peaks text[] NOT NULL DEFAULT '{}'
   );
   CREATE TABLE tokens (
     hash text PRIMARY KEY,
     project integer NOT NULL REFERENCES projects,
     name text NOT NULL,
     role text NOT NULL,
     created_at timestamptz NOT NULL DEFAULT now(),
     expires_at timestamptz NOT NULL,
     revoked_at timestamptz
   );
   CREATE UNLOGGED TABLE rates (token text PRIMARY KEY, since timestamptz NOT NULL, requests integer NOT NULL);
   CREATE TABLE log (
     project integer NOT NULL,
     seq integer NOT NULL,
     memory_id text COLLATE "C" NOT NULL,
     entry text NOT NULL,
     peak text NOT NULL,
     PRIMARY KEY (project, seq)
   );
   CREATE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS
     $$ BEGIN RAISE EXCEPTION 'the log is append-only'; END $$;
   CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON log EXECUTE FUNCTION refuse_rewrite();
   CREATE TABLE memories (
     project integer NOT NULL,
     id text COLLATE "C" NOT NULL,
     scope text NOT NULL DEFAULT 'project' CHECK (scope = 'project'),
     version integer NOT NULL,
     state text NOT NULL,
     rev text,
     owner text NOT NULL,
     key_hash text COLLATE "C",
     text_hash text COLLATE "C",
     conflict_of text COLLATE "C",
     is_anchored boolean NOT NULL,
     content text,
     PRIMARY KEY (project, id)
   );
   CREATE INDEX memories_by_text ON memories (project, text_hash);
   CREATE INDEX memories_by_key ON memories (project, key_hash) WHERE key_hash IS NOT NULL;
   CREATE INDEX memories_by_conflict ON memories (project, conflict_of) WHERE conflict_of IS NOT NULL;
   CREATE TABLE candidates (
     project integer NOT NULL,
     name text COLLATE "C" NOT NULL,
     id text COLLATE "C" NOT NULL,
     rev text NOT NULL,
     base integer NOT NULL,
     sender text NOT NULL,
     text_hash text COLLATE "C" NOT NULL,
     conflict_of text COLLATE "C",
     created_at timestamptz NOT NULL DEFAULT now(),
     content text,
     PRIMARY KEY (project, name)
   );
   CREATE INDEX candidates_by_id ON candidates (project, id);
   CREATE INDEX candidates_by_text ON candidates (project, text_hash);
   CREATE TABLE jobs (
     project integer NOT NULL,
     job text NOT NULL,
     sha text NOT NULL,
     done_by text NOT NULL,
     done_at timestamptz NOT NULL,
     remote text,
     PRIMARY KEY (project, job)
   );
   CREATE TABLE claims (
     project integer NOT NULL,
     job text NOT NULL,
     sha text NOT NULL,
     claim text NOT NULL,
     expires_at timestamptz NOT NULL,
     PRIMARY KEY (project, job, sha)
   );
   CREATE TABLE verdicts (
     project integer NOT NULL,
     memory_id text COLLATE "C" NOT NULL,
     rev text NOT NULL,
     freshness text NOT NULL,
     reason text NOT NULL,
     since timestamptz NOT NULL DEFAULT now(),
     PRIMARY KEY (project, memory_id)
   );
   CREATE TABLE map_units (
     project integer NOT NULL,
     fingerprint text COLLATE "C" NOT NULL,
     unit text NOT NULL,
     PRIMARY KEY (project, fingerprint)
   );
   CREATE TABLE canon (project integer NOT NULL, statement text COLLATE "C" NOT NULL, path text NOT NULL);
   CREATE INDEX canon_by_statement ON canon (project, statement);
   CREATE TABLE usage (
     project integer NOT NULL,
     event text COLLATE "C" NOT NULL,
     memory_id text COLLATE "C" NOT NULL,
     use text NOT NULL,
     session text NOT NULL,
     counted_at timestamptz NOT NULL DEFAULT now(),
     PRIMARY KEY (project, event)
   );
   CREATE INDEX usage_by_memory ON usage (project, memory_id);
   CREATE TABLE citations (
     project integer NOT NULL,
     pull_request text NOT NULL,
     number integer,
     memory_id text COLLATE "C" NOT NULL,
     is_merged boolean NOT NULL,
     PRIMARY KEY (project, pull_request, memory_id)
   );`,
];

/** "kedg" in ASCII. Replicas that start together wait their turn on it. */
const MIGRATION_LOCK = 0x6b656467;

interface Migrated {
  version: number;
  applied: number;
}

export function migrate(database: HubDatabase): Promise<Migrated> {
  return database.transaction(async (sql) => {
    await sql.script(`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK});
      CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`);
    const { length: found } = await sql.rows("SELECT version FROM migrations");
    if (found > MIGRATIONS.length) {
      const message = `The hub's database is at version ${found}, and this Kedge knows only ${MIGRATIONS.length}.`;
      throw new KedgeError("STORE_TOO_NEW", message, "Upgrade Kedge.");
    }
    for (const [index, statements] of MIGRATIONS.entries()) {
      if (index >= found) await sql.script(`${statements}; INSERT INTO migrations (version) VALUES (${index + 1})`);
    }
    return { version: MIGRATIONS.length, applied: MIGRATIONS.length - found };
  });
}
