// The store's own files and ledger, for the code that checks, repairs, reviews or copies a whole store.
export { type Accepted, acceptLedger } from "./audit/accept.ts";
export { type AuditOptions, auditLedger } from "./audit/audit.ts";
export { checkBetweenWrites } from "./audit/between-writes.ts";
export { consolidate } from "./audit/consolidate.ts";
export { damageFault, faultError, inspectLedger, inspectUnlocked } from "./audit/inspect-ledger.ts";
export { TreeHeads } from "./audit/tree-heads.ts";
export { readCatalogRows } from "./db/catalog.ts";
export type { FileEntry, KnownFile } from "./db/file-rows.ts";
export { REVISIONS_FILE, Revisions, readSavedRevisions } from "./db/revisions.ts";
export { stateFile } from "./db/state.ts";
export { noWitness } from "./engine.ts";
export { keptShare } from "./memories/claims.ts";
export { consentFile } from "./memories/consent.ts";
export { NO_ROW } from "./memories/history.ts";
export { anchorsAfterEdit } from "./memories/kept-anchors.ts";
export { kindOfPath, purgeMarker, renderMemory } from "./memories/memory-file.ts";
export { isBeingWritten, isOnLedger } from "./memories/read-verified.ts";
export { audienceOf, isRetired } from "./memories/remember.ts";
export { restrictedHasher } from "./memories/restricted.ts";
export { redactFile, type ScrubRules, secretsInFile, secretsInMemory } from "./memories/scrub.ts";
export {
  QUARANTINE_OP,
  type Quarantined,
  quarantineRow,
  RESOLVE_OP,
  type ReviewEntry,
  withheldRemedy,
} from "./quarantine/quarantine.ts";
export { folderOf } from "./quarantine/quarantine-folder.ts";
export { AccessRules } from "./write/acl.ts";
export { ACL_FILE, readAclFile } from "./write/acl-file.ts";
export { ensureStore } from "./write/ensure-store.ts";
export {
  belongsInRoot,
  type Cause,
  type FrozenState,
  frozenError,
  keepVerdict,
  STRAY_REMEDY,
  strayMessage,
  strayNames,
} from "./write/freeze.ts";
export { beginInstall, traceLedger } from "./write/install-ledger.ts";
export { leaseRefusal, StoreLock } from "./write/lock.ts";
export { checkSpelling, isWritable, LINK_REMEDY, ledgerLinks, obstacleTo } from "./write/path-checks.ts";
export { recover } from "./write/recover.ts";
export { type Found, findStoreFile, IRREGULAR, listFiles } from "./write/store-files.ts";
export { checkRoom } from "./write/unwritable.ts";
export {
  isForeign,
  isUnchanged,
  readWitness,
  type SeqRange,
  type Witness,
  witnessAt,
  writeWitness,
} from "./write/witness.ts";
