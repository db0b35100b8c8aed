// Brings the catalog's copy of the published memories up to the integration branch's head.
import { isShallow } from "../../code/git/git.ts";
import { listAt, readListed } from "../../code/published/folder.ts";
import { asCopy, type Parsed, parseFile } from "../../code/published/format.ts";
import { idsOnBranch, type Version, Versions } from "../../code/published/versions.ts";
import { isoTime } from "../../model/dates.ts";
import { isDenial, type KedgeError } from "../../model/errors.ts";
import { groupBy } from "../../model/group-by.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { OWNER } from "../../model/vocabulary.ts";
import { PurgeBlocklist } from "../../store/erasure/index.ts";
import type { Project } from "../../store/home/index.ts";
import type { PublishedFile, PublishedHead, StoreEngine } from "../../store/index.ts";
import { catchUpQuickly, currentHead } from "./head.ts";

function memoryOf(
  { path, memory }: Parsed,
  blob: string,
  versions: Version[],
  head: string,
  redact: StoreEngine["redact"],
): Memory | undefined {
  if (!memory) return undefined;
  const { specs: _specs, claimed: _claimed, ...fields } = memory;
  const written = versions.find((version) => version.blob === blob);
  const [created_at, updated_at] = [isoTime(versions.at(-1)?.at_ms ?? 0), isoTime(written?.at_ms ?? 0)];
  return {
    ...{ ...fields, rev: blob, parents: [], anchors: [], created_at, updated_at, status: "active" },
    ...{ agent: OWNER, origin: "team", audience: "project", sync_class: "private" },
    published: {
      file: path,
      commit: written?.commit ?? head,
      author: written && redact(written.author).text,
      unread: true,
    },
  };
}

function unlessDenied(engine: StoreEngine, parsed: Parsed): Parsed {
  try {
    engine.refuseDenied(parsed.text);
    return parsed;
  } catch (error) {
    if (!isDenial(error)) throw error;
    const { message } = error as KedgeError;
    const remedy = "Take that part out of the file, or change the setting `denylist`.";
    return {
      ...parsed,
      memory: undefined,
      problems: [{ file: parsed.path, line: 1, severity: "unusable", message, remedy }],
    };
  }
}

/** Not even the name of a purged memory's file is kept, since it has some of its words. */
function isPurged({ catalog }: StoreEngine, blocklist: PurgeBlocklist, { memory }: Parsed): boolean {
  return (
    !!memory && (!!catalog.memoryById(memory.id)?.purged || blocklist.blocks(memory, undefined, { bySource: false }))
  );
}

/** False if another process got there first. */
function readHead(engine: StoreEngine, { top }: Project, head: PublishedHead): boolean {
  const { published } = engine.catalog;
  const [before, known] = [published.head(), published.blobs()];
  const { commit } = head;
  if (!commit) return published.replace(before, head, { gone: [...known.keys()], files: [], ids: new Set() });
  const listed = listAt(top, commit);
  const changed = listed.filter(({ path, blob }) => before?.recipe !== head.recipe || known.get(path) !== blob);
  const read = readListed(top, changed);
  const versions = new Versions(
    top,
    commit,
    read.flatMap(({ bytes }) => bytes ?? []),
  );
  const blocklist = new PurgeBlocklist(engine);
  const files = read.flatMap((raw, at): PublishedFile[] => {
    const given = unlessDenied(engine, parseFile(raw, engine.redact));
    const parsed = given.memory && versions.isCopy(given.path, given.memory.id) ? asCopy(given) : given;
    const { path, problems } = parsed;
    const blob = changed[at]?.blob ?? "";
    const memory = memoryOf(parsed, blob, versions.of(path, parsed.memory?.id ?? ""), commit, engine.redact);
    return isPurged(engine, blocklist, parsed) ? [] : [{ path, blob, problems, memory }];
  });
  for (const { path } of listed) known.delete(path);
  // A pull's merge can put the branch's own past on a side line, and a shallow clone forgets it as it moves on.
  const inHistory = isShallow(top) ? undefined : new Set(versions.all.map(({ id }) => id));
  const seen = published.ids().filter((id) => inHistory?.has(id) ?? true);
  const ids = new Set([...idsOnBranch(top, commit, versions), ...seen]);
  const isUnchanged = (path: string): boolean => !known.has(path) && !changed.some((file) => file.path === path);
  const broken = [
    ...published.unusable().filter(isUnchanged),
    ...files.flatMap(({ path, memory }) => (memory ? [] : path)),
  ];
  // A file that cannot be read was not retired, so its publisher's own copy stands again, with its guard.
  for (const [id, [newest]] of groupBy(versions.all, ({ id }) => id))
    if (broken.includes(newest?.path ?? "")) ids.delete(id);
  // Names that differ only in a secret are one name once it is redacted.
  const byPath = new Map(files.map((file) => [file.path, file]));
  const gone = [...known.keys(), ...changed.map(({ path }) => path), ...byPath.keys()];
  return published.replace(before, head, { gone, files: [...byPath.values()], ids });
}

/** The claims of what is new are left for `anchorPublished`. For use inside a read. */
export function updatePublished(engine: StoreEngine, project: Project): void {
  while (!catchUpQuickly(engine, project)) if (readHead(engine, project, currentHead(engine, project))) return;
}
