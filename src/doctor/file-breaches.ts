// The checks of a store's files: its layout, manifest, access rules, sidecars, and files that differ from the ledger.
import { posix } from "node:path";
import { isSyncCopy } from "../model/other-programs-files.ts";
import { manifestSchema } from "../model/schemas/format.ts";
import { sha256Hex } from "../platform/hash.ts";
import { checkSidecar, isSidecar } from "../store/brain/index.ts";
import { cacheLinks, readStoreFile } from "../store/index.ts";
import {
  ACL_FILE,
  IRREGULAR,
  ledgerLinks,
  readAclFile,
  strayMessage,
  strayNames,
  withheldRemedy,
} from "../store/maintenance.ts";
import type { Breach, Recorded, Survey } from "./survey.ts";

const TEMPORARY = /^((\/private)?(\/tmp|\/var\/tmp|\/var\/folders)|\/dev\/shm)\/|\\AppData\\Local\\Temp\\/;
const UNSHARDED = /^memories\/[^/]+\/[^/]+\.md$/;

export const isMemoryFile = (path: string): boolean => path.startsWith("memories/") && path.endsWith(".md");

export const isSetAside = (path: string): boolean => /^conflicts\/(quarantine|replaced)\//.test(path);

const filesWhere = ({ files }: Survey, test: (path: string) => boolean): string[] => [...files].filter(test);

export function strays({ root }: Survey): Breach[] {
  return strayNames(root).map((name) => ({ message: strayMessage(name), paths: [name] }));
}

export function linkedPlaces({ root }: Survey): Breach[] {
  return [...ledgerLinks(root), ...cacheLinks(root)].map((path) => ({ message: `${path} is a link.`, paths: [path] }));
}

export function temporaryPath({ root }: Pick<Survey, "root">): Breach[] {
  return TEMPORARY.test(root) ? [{ message: `${root} is in a temporary folder.` }] : [];
}

export function unshardedFiles(survey: Survey): Breach[] {
  return filesWhere(survey, (path) => UNSHARDED.test(path)).map((path) => ({ message: `${path} is in no shard.` }));
}

export function syncCopies(survey: Survey): Breach[] {
  const copies = filesWhere(survey, (path) => isSyncCopy(path) && !/^(conflicts|exports)\//.test(path));
  return copies.map((path) => ({ message: `${path} looks like a copy made by a sync tool or an editor.` }));
}

export function invalidManifest({ manifest, files }: Survey): Breach[] {
  const breach = (fault: string): Breach[] => [{ message: `manifest.json ${fault}.`, paths: ["manifest.json"] }];
  if (!manifest) return breach(files.has("manifest.json") ? "is not a JSON object in UTF-8" : "is missing");
  const issues = manifestSchema.safeParse(manifest).error?.issues ?? [];
  return issues.flatMap(({ path }) => breach(`has an invalid "${path.join(".")}"`));
}

/** One in a folder that was quarantined or set aside governs no write. */
const isAclFile = (path: string): boolean =>
  path.endsWith(ACL_FILE) && posix.basename(path) === ACL_FILE && !isSetAside(path);

export function invalidAcls(survey: Survey): Breach[] {
  return filesWhere(survey, isAclFile).flatMap((path) => {
    const fault = readAclFile(survey.root, path)?.fault;
    return fault ? { message: `${path} cannot be used. ${fault}`, paths: [path] } : [];
  });
}

export function invalidSidecars(survey: Survey): Breach[] {
  return filesWhere(survey, isSidecar).flatMap((path) => {
    const { fault } = checkSidecar(survey.root, path);
    return fault ? { message: `${path} cannot be trusted. ${fault}` } : [];
  });
}

const isQuarantined = ({ detached }: Survey, path: string, { seq }: Recorded): boolean =>
  detached.size > 0 && (detached.get(sha256Hex(path)) ?? 0) > seq;

export function quarantinedMemories(survey: Survey): Breach[] {
  return [...survey.recorded].flatMap(([path, recorded]) =>
    recorded.memory && recorded.fate === "live" && isQuarantined(survey, path, recorded)
      ? { message: `${recorded.memory.id} is in quarantine.` }
      : [],
  );
}

function mismatch(survey: Survey, path: string, recorded: Recorded): string | undefined {
  const { root, files } = survey;
  const { fate, hash } = recorded;
  // A row can name any path, so only what the listing found inside the store is read.
  const found = files.has(path) ? readStoreFile(root, path) : undefined;
  if (!found) return fate === "live" && !isQuarantined(survey, path, recorded) ? "is missing" : undefined;
  if (found === IRREGULAR) return "is not a readable, plain file";
  if (fate === "moved") return "was moved, but is still there";
  if (sha256Hex(found) === hash) return undefined;
  return fate === "purged" ? "was purged, but holds text" : "was changed outside the ledger";
}

const filesWithoutRow = (survey: Survey): string[] =>
  filesWhere(survey, (path) => isMemoryFile(path) && !survey.recorded.has(path));

/** Other tools write a file before its row, so a crash that tears the row leaves one such file. */
export function fileOfTornRow(survey: Survey): string | undefined {
  const [file, ...others] = survey.walk.damage?.atTail && !survey.madeByKedge ? filesWithoutRow(survey) : [];
  return others.length === 0 ? file : undefined;
}

export function filesOffLedger(survey: Survey): Breach[] {
  const breaches: Breach[] = [];
  for (const [path, recorded] of survey.recorded) {
    const how = mismatch(survey, path, recorded);
    if (!how) continue;
    const id = survey.madeByKedge && recorded.fate === "live" && recorded.memory?.id;
    const advice = id && { remedy: `It is withheld. ${withheldRemedy(id)}` };
    breaches.push({ message: `${path} ${how}.`, ...advice });
  }
  const unexplained = fileOfTornRow(survey) ? [] : filesWithoutRow(survey);
  return [...breaches, ...unexplained.map((path) => ({ message: `${path} has no row on the ledger.` }))];
}
