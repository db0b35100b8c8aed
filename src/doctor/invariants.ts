// Everything that `kedge doctor` requires of a store, each with its check, its remedy and whether it freezes writes.
import { type FrozenState, LINK_REMEDY, STRAY_REMEDY } from "../store/maintenance.ts";
import { personMemoriesWithoutConsent, personnelWithoutConsent } from "./consent-breaches.ts";
import * as files from "./file-breaches.ts";
import { indexDifferences } from "./index-breaches.ts";
import * as ledger from "./ledger-breaches.ts";
import { storedSecrets } from "./secret-breaches.ts";
import { brokenSessions, leftMarker } from "./session-breaches.ts";
import type { Breach, Survey } from "./survey.ts";

export interface Invariant {
  id: string;
  /** An error fails `doctor` and its gate. */
  level: "warning" | "error";
  /** The state that an error puts the store in. One that concerns a single file or the index has none. */
  freezes?: FrozenState;
  /** What must hold. */
  explanation: string;
  remedy: string;
  /** What the check needs: an unbroken `chain`, or `rest`, which is that with no write left unfinished. */
  needs?: "chain" | "rest";
  find(survey: Survey): Breach[];
}

const RESTORE = "Restore the store's audit folder and HEAD from a backup.";
const ACCEPT = "If the rows are right, run `kedge accept`.";
const ACKNOWLEDGE = "Rows are never rewritten. Run `kedge doctor --repair` to acknowledge it.";

export const INVARIANTS: readonly Invariant[] = [
  {
    id: "manifest-validates-against-schema",
    level: "error",
    freezes: "FROZEN_HUMAN",
    explanation: "manifest.json is a JSON object with a known crypto mode.",
    remedy: "Restore manifest.json from a backup, or correct it.",
    find: files.invalidManifest,
  },
  {
    id: "layout-root-canonical",
    level: "error",
    freezes: "FROZEN_RECOVERABLE",
    explanation: "The root holds only the format's own files and folders.",
    remedy: STRAY_REMEDY,
    find: files.strays,
  },
  {
    id: "layout-no-links",
    level: "error",
    freezes: "FROZEN_RECOVERABLE",
    explanation: "The lock, the ledger and the index lie inside the store, not behind a link.",
    remedy: LINK_REMEDY,
    find: files.linkedPlaces,
  },
  {
    id: "layout-no-sandbox-path",
    level: "warning",
    explanation: "The store is not in a temporary folder.",
    remedy: "To keep these memories, move the store to a lasting folder.",
    find: files.temporaryPath,
  },
  {
    id: "layout-shard-uniformity",
    level: "warning",
    explanation: "Memory files lie in shard folders.",
    remedy: "Save its text as a memory, then remove the file.",
    find: files.unshardedFiles,
  },
  {
    id: "layout-no-sync-conflict-siblings",
    level: "warning",
    explanation: "No sync tool or editor has left a second copy of a file.",
    remedy:
      "Get back any save that `kedge status` says it holds, then remove it. Keep the store out of synced folders.",
    find: files.syncCopies,
  },
  {
    id: "ledger-link-invariant",
    level: "error",
    freezes: "FROZEN_HUMAN",
    explanation: "Every row has the right number, CRC and hash, and links to the one before.",
    remedy: RESTORE,
    find: ledger.brokenChain,
  },
  {
    id: "ledger-write-finished",
    level: "warning",
    explanation: "No write or purge was left unfinished.",
    remedy: "Run `kedge status`, which finishes it or drops it.",
    find: ledger.unfinishedWrite,
  },
  {
    id: "ledger-crc-tail",
    level: "warning",
    explanation: "The ledger ends with a whole row.",
    remedy: "Let the program that was writing recover, or restore the audit folder from a backup.",
    needs: "rest",
    find: ledger.tornTail,
  },
  {
    id: "ledger-matches-witness",
    level: "error",
    freezes: "FROZEN_HUMAN",
    explanation: "The ledger is the one that this machine wrote: not rewritten, rolled back or cut.",
    remedy: `Check it with \`kedge verify\`. ${ACCEPT}`,
    needs: "chain",
    find: ledger.witnessMismatch,
  },
  {
    id: "ledger-rows-accepted",
    level: "warning",
    explanation: "Every change to a file was made or accepted on this machine.",
    remedy: `Such files are not served. ${ACCEPT}`,
    needs: "chain",
    find: ledger.unacceptedRows,
  },
  {
    id: "ledger-head-valid",
    level: "error",
    freezes: "FROZEN_HUMAN",
    explanation: "HEAD is well formed, and names a row that the ledger has.",
    remedy: `${RESTORE} ${ACCEPT}`,
    needs: "rest",
    find: ledger.wrongHead,
  },
  {
    id: "ledger-mmr-cross-check",
    level: "error",
    freezes: "FROZEN_HUMAN",
    explanation: "The published Merkle peaks are those of the rows that they cover.",
    remedy: `${RESTORE} ${ACCEPT}`,
    needs: "rest",
    find: ledger.wrongPeaks,
  },
  {
    id: "ledger-tree-heads",
    level: "error",
    freezes: "FROZEN_HUMAN",
    explanation: "Every tree head matches the rows, and those that Kedge signed are there with valid signatures.",
    remedy: `${RESTORE} ${ACCEPT}`,
    needs: "rest",
    find: ledger.wrongTreeHeads,
  },
  {
    id: "ledger-head-current",
    level: "warning",
    explanation: "HEAD is not one row behind, as it is when another tool's write was interrupted.",
    remedy: "The next append brings it up to date, and so does `kedge doctor --repair`.",
    needs: "rest",
    find: ledger.headOneBehind,
  },
  {
    id: "ledger-tip-published",
    level: "error",
    freezes: "FROZEN_RECOVERABLE",
    explanation: "HEAD and the Merkle peaks have kept up with the ledger.",
    remedy: "Run `kedge doctor --repair`.",
    needs: "rest",
    find: ledger.unpublishedRows,
  },
  {
    id: "ledger-rows-well-formed",
    level: "error",
    freezes: "FROZEN_RECOVERABLE",
    explanation: "Every row has the format's fields.",
    remedy: ACKNOWLEDGE,
    needs: "chain",
    find: ledger.malformedRows,
  },
  {
    id: "dream-applied-row-has-provenance",
    level: "error",
    freezes: "FROZEN_RECOVERABLE",
    explanation: "A change made by a dream names both the dream and the proposal.",
    remedy: ACKNOWLEDGE,
    needs: "chain",
    find: ledger.dreamRowsWithoutIds,
  },
  {
    id: "session-lifecycle",
    level: "error",
    freezes: "FROZEN_RECOVERABLE",
    explanation: "A session starts once and ends at most once, with its turns in order between the two.",
    remedy: ACKNOWLEDGE,
    needs: "chain",
    find: brokenSessions,
  },
  {
    id: "session-marker-current",
    level: "warning",
    explanation: "sessions/.active, if it is there, names a transcript that is being written.",
    remedy: "Run `kedge transcript end`.",
    needs: "chain",
    find: leftMarker,
  },
  {
    id: "store-yaml-acl-valid",
    level: "error",
    freezes: "FROZEN_RECOVERABLE",
    explanation: "Every STORE.yaml is valid.",
    remedy: "Correct that file, or remove it.",
    find: files.invalidAcls,
  },
  {
    id: "personnel-requires-consent",
    level: "error",
    freezes: "FROZEN_RECOVERABLE",
    explanation: "A personnel file states consent, and the note that it cites exists.",
    remedy: "Give it `consent: {has_consent: true, consent_event: ID}` and write meta/consent/ID.md, or remove it.",
    needs: "chain",
    find: personnelWithoutConsent,
  },
  {
    id: "person-memory-has-consent",
    level: "error",
    explanation: "A memory of kind person states that person's consent, and the note that it cites exists.",
    remedy: "If the person agrees, run `kedge edit ID --consent`. Otherwise purge the memory.",
    needs: "chain",
    find: personMemoriesWithoutConsent,
  },
  {
    id: "sidecar-body-hash",
    level: "error",
    explanation: "Every sidecar is valid, and has the hash of the file that it describes.",
    remedy: "Restore the file, or correct its sidecar.",
    find: files.invalidSidecars,
  },
  {
    id: "files-match-ledger",
    level: "error",
    explanation: "Every file is as the ledger last recorded it, and every memory file has a row.",
    remedy: "See the changes with `kedge review`. `kedge review restore --all` puts the recorded files back.",
    needs: "rest",
    find: files.filesOffLedger,
  },
  {
    id: "quarantine-reviewed",
    level: "warning",
    explanation: "No memory is withheld in quarantine.",
    remedy: "Run `kedge review`.",
    needs: "chain",
    find: files.quarantinedMemories,
  },
  {
    id: "no-stored-secrets",
    level: "warning",
    explanation: "No memory, earlier revision, transcript, reason or working file holds what would now be redacted.",
    remedy: "Replace the secret, and purge what holds it.",
    needs: "rest",
    find: storedSecrets,
  },
  {
    id: "index-matches-files",
    level: "error",
    explanation: "The index holds the recorded revision of every memory, and nothing else.",
    remedy: "Delete index/.cache in the store. The next command builds it again.",
    needs: "rest",
    find: indexDifferences,
  },
];
