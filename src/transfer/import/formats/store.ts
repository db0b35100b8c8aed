// Another BRAIN store, Kedge's or not. Only what its ledger explains comes in, and its chain stays behind.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Recorded, type Survey, surveyStore } from "../../../doctor/survey.ts";
import { sha256Hex } from "../../../ledger/hash.ts";
import { type Memory, memorySchema, rememberSchema } from "../../../model/schemas.ts";
import { sharedLineSchema } from "../../../model/transfer-schemas.ts";
import { validate } from "../../../model/validate.ts";
import { IRREGULAR, readStoreFile } from "../../../store/files.ts";
import { damageFault, faultError } from "../../../store/inspect-ledger.ts";
import { fingerprintOf } from "../../../store/manifest.ts";
import { parseMemory } from "../../../store/memory-file.ts";
import { isRestricted } from "../../../store/restricted.ts";
import { siteOf } from "../../../store/site.ts";
import { isForeign } from "../../../store/witness.ts";
import { mayHoldMemory, parseBrainMemory } from "../../brain-memory.ts";
import { badRecord } from "../fields.ts";
import { type Format, type Incoming, type Item, type Past, type Skip, skipped } from "../format.ts";
import type { Source } from "../source.ts";

function readOwn(stored: Memory, past: Past): Incoming | Skip {
  const { id, status, anchors, updated_at, ...memory } = validate(memorySchema, stored);
  if (status !== "active") return { skip: `${status} there` };
  if (isRestricted(memory)) return { skip: "encrypted" };
  const { key, kind, title, body, tags, agent, session, created_at } = memory;
  const request = validate(rememberSchema, { key, kind, title, body, tags, agent, session, created_at });
  return {
    request,
    past: { ...past, id, updated_at, anchors: validate(sharedLineSchema.shape.source.shape.anchors, anchors) },
  };
}

function readFile(survey: Survey, store: string, path: string, recorded: Recorded): Incoming | Skip {
  const { fate, hash, seq, chain } = recorded;
  if (fate !== "live") return { skip: `${fate} there` };
  const isInQuarantine = (survey.detached.get(sha256Hex(path)) ?? 0) > seq;
  if (isInQuarantine || (survey.witness && isForeign(survey.witness, seq))) return { skip: "withheld there" };
  const bytes = survey.files.has(path) ? readStoreFile(survey.root, path) : undefined;
  if (!bytes || bytes === IRREGULAR) throw badRecord("The ledger has it, but it is missing or is not a plain file.");
  if (sha256Hex(bytes) !== hash) throw badRecord("It was changed outside its ledger.");
  const own = parseMemory(bytes);
  const past = { store, chain, record: path };
  if (own) return readOwn(own, past);
  const { request, record } = parseBrainMemory(bytes, store, path);
  return { request, past: { ...past, record } };
}

function* read(source: Source): Generator<Item> {
  const { path: root, machine } = source;
  if (!isStore(root)) throw source.refusal("is not a store", "Name the folder that holds HEAD and audit/.");
  const survey = surveyStore(siteOf(machine.home, root));
  const { walk, witness, recorded, files } = survey;
  if (walk.damage && !walk.damage.atTail) throw faultError(damageFault(walk.damage));
  if (witness?.fault) throw faultError(witness.fault);
  const store = fingerprintOf(root);
  for (const [path, entry] of recorded) {
    if (entry.fate === "moved") continue;
    yield mayHoldMemory(path)
      ? { at: path, read: () => readFile(survey, store, path, entry) }
      : skipped(path, "not a memory");
  }
  const strangers = [...files].filter((path) => path.includes("/") && mayHoldMemory(path) && !recorded.has(path));
  yield skipped(root, "no row on the ledger explains it", strangers.length);
}

export const isStore = (path: string): boolean => existsSync(join(path, "HEAD")) && existsSync(join(path, "audit"));

export const store: Format = {
  name: "store",
  usualPlaces: ({ top }) => (top ? [join(top, ".cyberos", "memory", "store")] : []),
  recognises: ({ isFolder, path }) => isFolder && isStore(path),
  read,
};
