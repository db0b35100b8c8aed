// Authenticates a request to the hub: its token, rate limit, project and role.
import { KedgeError } from "../../model/errors.ts";
import type { JobState } from "../../model/hub/messages.ts";
import { HUB_ROLES, type HubRole } from "../../model/vocabulary.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { TOKEN_STATE, type TokenEntry } from "./admin.ts";
import type { Sql } from "./sql.ts";

/** Who is asking, and their project's state when they were admitted. Every statement takes its project from here. */
export interface Member {
  name: string;
  role: HubRole;
  project: number;
  seed: string;
  public_key: string;
  requires_review: boolean;
  log_size: number;
  peaks: string[];
  jobs: JobState[];
}

interface Credentials {
  token: string;
  /** The project and the role that the route asks for. */
  project: string;
  role: HubRole;
}

/** One statement, which is all that a sync with nothing to fetch costs. */
const ADMISSION = `
  WITH counted AS (
    INSERT INTO rates AS r SELECT hash, now(), 1 FROM tokens WHERE hash = $1
    ON CONFLICT (token) DO UPDATE SET
      requests = CASE WHEN r.since > now() - interval '1 minute' THEN r.requests + 1 ELSE 1 END,
      since = CASE WHEN r.since > now() - interval '1 minute' THEN r.since ELSE now() END
    RETURNING requests
  )
  SELECT t.name, t.role, t.project, ${TOKEN_STATE} AS state, (SELECT requests FROM counted),
    p.name AS project_name, p.seed, p.public_key, p.requires_review, p.log_size, p.peaks,
    (SELECT coalesce(json_agg(json_build_object(
       'job', job, 'sha', sha, 'by', done_by, 'remote', remote, 'age_ms', round(extract(epoch FROM now() - done_at) * 1000)
     ) ORDER BY job), '[]') FROM jobs WHERE project = p.id) AS jobs
  FROM tokens t JOIN projects p ON p.id = t.project WHERE t.hash = $1`;

const ASK = "Ask whoever runs the hub for one, which they make with `kedge hub token create`.";

export async function admit(sql: Sql, asked: Credentials, requestsPerMinute: number): Promise<Member> {
  type Row = Member & Pick<TokenEntry, "state"> & { requests: number; project_name: string };
  const [row] = await sql.rows<Row>(ADMISSION, sha256Hex(asked.token));
  if (!row) throw new KedgeError("TOKEN_REFUSED", "The hub does not know this token.", ASK);
  if (row.state !== "valid") throw new KedgeError("TOKEN_REFUSED", `The token ${row.name} is ${row.state}.`, ASK);
  if (row.requests > requestsPerMinute) {
    const message = `The token ${row.name} is over the limit of ${requestsPerMinute} requests a minute.`;
    throw new KedgeError("RATE_LIMITED", message, "Try again in a minute, or give each machine its own token.");
  }
  if (row.project_name !== asked.project) {
    const remedy = `Name the project ${row.project_name}, or use another token.`;
    throw new KedgeError("ROLE_REFUSED", "This token is for another project.", remedy);
  }
  if (HUB_ROLES.indexOf(row.role) < HUB_ROLES.indexOf(asked.role)) {
    throw new KedgeError("ROLE_REFUSED", `This needs a ${asked.role}'s token, and ${row.name} is a ${row.role}.`, ASK);
  }
  return row;
}

export const isUnderReview = ({ requires_review, role }: Member): boolean => requires_review && role !== "curator";

/** Only a curator may take back, or share again, what another member first published. */
export const hasSayOver = ({ name, role }: Member, { owner }: { owner: string }): boolean =>
  role === "curator" || name === owner;
