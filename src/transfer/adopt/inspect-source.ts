// Inspects another tool's store before an adoption: counts what it holds and lists its problems, and writes nothing.

import { judge } from "../../doctor/judge-invariants.ts";
import { type Survey, surveyStore } from "../../doctor/survey.ts";
import { tryParseRow } from "../../ledger/row.ts";
import { walkLedger } from "../../ledger/walk.ts";
import type { KedgeError } from "../../model/errors.ts";
import { isRefusal } from "../../model/errors.ts";
import { OWNER } from "../../model/vocabulary.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { fingerprintOf, type StorePaths } from "../../store/home/index.ts";
import { readStoreFile, Scrubber, scrubRequest } from "../../store/index.ts";
import {
  AccessRules,
  checkSpelling,
  IRREGULAR,
  type ScrubRules,
  secretsInFile,
  strayNames,
} from "../../store/maintenance.ts";
import { sessionIdOf } from "../../store/transcripts/index.ts";
import { mayHoldMemory, parseBrainMemory } from "../brain-memory.ts";
import { isDerived, obstacleToCarrying } from "../carried-files.ts";
import { secretsInRow } from "../secrets.ts";
import type { Adoption, AdoptionProblem } from "./adoption-state.ts";
import { snapshotOf } from "./snapshot.ts";

export interface Inspection extends Pick<Adoption, "snapshot" | "counts" | "problems"> {
  survey: Survey;
  /** The source's files that are copied to a new root. */
  carried: string[];
}

const IRRELEVANT = ["layout-no-sandbox-path", "layout-shard-uniformity", "index-matches-files"];
const BLOCKED = "Mend it with the tool that wrote the store, or from a backup.";
const STAYS = "It stays as it is, and `kedge doctor` goes on reporting it.";

const EFFECTS: Record<string, string> = {
  "manifest-validates-against-schema": "One is written.",
  "layout-root-canonical":
    "A new root does not get it, and `kedge import` takes notes. In place, it freezes the store until `kedge doctor --repair`.",
  "ledger-crc-tail": "They are no part of the ledger. In place, they are moved to conflicts/replaced/.",
  "ledger-head-current": "The rows are sound, so it is written again.",
  "ledger-tip-published": "The rows are sound, so it is written again.",
  "files-match-ledger": "It does not become a memory, and waits for `kedge review`.",
};

function breachesOf(survey: Survey): AdoptionProblem[] {
  return judge(survey).flatMap(({ invariant: { id, freezes }, breaches = [] }) => {
    const isOnlyMissing = id === "manifest-validates-against-schema" && !survey.files.has("manifest.json");
    const blocks =
      (freezes === "FROZEN_HUMAN" && !isOnlyMissing) || ["layout-no-links", "ledger-rows-well-formed"].includes(id);
    const effect = blocks ? BLOCKED : (EFFECTS[id] ?? STAYS);
    return IRRELEVANT.includes(id)
      ? []
      : breaches.map(({ message }) => ({ message: message.replace(/\.?$/, "."), effect, blocks }));
  });
}

/** A row can be neither redacted nor erased, so a ledger that holds a secret cannot be carried on. */
function secretRows(root: string, { redact }: ScrubRules): AdoptionProblem[] {
  const problems: AdoptionProblem[] = [];
  const effect = "Use `kedge import` instead, which takes the memories and leaves the ledger.";
  walkLedger(root, {
    visit({ seq, payload }) {
      const kinds = secretsInRow(redact, tryParseRow(payload));
      if (kinds.length > 0)
        problems.push({ message: `Row ${seq} holds a secret (${kinds.join(", ")}).`, effect, blocks: true });
    },
  });
  return problems;
}

export const notAMemory = (path: string, { message }: KedgeError): AdoptionProblem => ({
  message: `${path} cannot become a memory. ${message}`,
  effect: "It stays a plain file on the ledger, and is not served.",
  blocks: false,
});

/** Counts the files that match the ledger, and returns the paths of those that become memories. */
function tallyFiles({ survey, counts, problems }: Inspection, screen: ScrubRules): Set<string> {
  const { root, recorded, files } = survey;
  const [access, fingerprint] = [new AccessRules(root), fingerprintOf(root)];
  const memories = new Set<string>();
  for (const [path, { fate, hash }] of recorded) {
    if (fate === "purged") counts.purged++;
    const bytes = (fate === "live" || fate === "deleted") && files.has(path) ? readStoreFile(root, path) : undefined;
    if (!bytes || bytes === IRREGULAR || sha256Hex(bytes) !== hash) continue;
    try {
      if (mayHoldMemory(path)) {
        const { request } = parseBrainMemory(bytes, fingerprint, path);
        scrubRequest({ ...request, anchors: [], hasGivenAnchors: false }, new Scrubber(screen));
        checkSpelling(path);
        access.enforce(OWNER, path, "put");
        memories.add(path);
        if (secretsInFile(screen.redact, bytes).length > 0) counts.secrets++;
      }
    } catch (error) {
      if (!isRefusal(error)) throw error;
      problems.push(notAMemory(path, error));
    }
    counts[!memories.has(path) ? "other_files" : fate === "live" ? "memories" : "forgotten"]++;
  }
  return memories;
}

export function inspectSource(source: StorePaths, screen: ScrubRules): Inspection {
  const snapshot = snapshotOf(source.root);
  const survey = surveyStore(source);
  const counts = { memories: 0, forgotten: 0, purged: 0, other_files: 0, transcripts: 0, secrets: 0 };
  const problems = [...breachesOf(survey), ...secretRows(source.root, screen)];
  const inspection: Inspection = { survey, snapshot, counts, problems, carried: [] };
  const memories = tallyFiles(inspection, screen);
  const strays = strayNames(source.root);
  for (const path of [...survey.files].sort().filter((one) => !isDerived(one))) {
    if (sessionIdOf(path)) counts.transcripts++;
    const obstacle = obstacleToCarrying(source.root, path, screen.redact);
    const effect = "A new root does not get it. In place, it stays as it is.";
    if (!obstacle) inspection.carried.push(path);
    else if (!memories.has(path) && !strays.includes(path.split("/")[0] ?? ""))
      problems.push({ message: `${path} cannot be copied. ${obstacle}`, effect, blocks: false });
  }
  for (const { seq, op, extra } of survey.sessionRows) {
    if (op !== "session.start" || extra.classification !== "restricted") continue;
    const effect = "It is kept, but Kedge has no key that opens it.";
    problems.push({ message: `The transcript that row ${seq} starts is encrypted.`, effect, blocks: false });
  }
  return {
    ...inspection,
    problems: problems.map((problem) => ({ ...problem, message: screen.redact(problem.message).text })),
  };
}
