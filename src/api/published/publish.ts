// `store.publish`: writes memories as files under .kedge/, for the owner to commit.
import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Codebase } from "../../code/claims/codebase.ts";
import { isBroken, type ShownVerdict } from "../../code/fresh/verdict.ts";
import { ignoredAmong } from "../../code/git/git.ts";
import { PublishedClaims } from "../../code/published/claims.ts";
import { readWorkTree } from "../../code/published/folder.ts";
import {
  fileNameOf,
  PUBLISHED_KINDS,
  type Published,
  parseFile,
  pathsById,
  renderFile,
} from "../../code/published/format.ts";
import { isKedgeHome } from "../../code/published/tip.ts";
import { ownerOnly } from "../../model/caller.ts";
import { KedgeError } from "../../model/errors.ts";
import { PUBLISHED_FOLDER } from "../../model/published.ts";
import { instructionOf } from "../../model/rules.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { sharedGuardOf } from "../../model/shared-guards.ts";
import { defaultTitle, hasOwnTitle, specOf, visible } from "../../model/text.ts";
import { UNATTENDED_TAG } from "../../model/vocabulary.ts";
import { readIfPresent } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { removeFile, rename } from "../../platform/os/held-files.ts";
import { decodeLines } from "../../platform/text.ts";
import { isPersonal, workTrees } from "../../store/home/index.ts";
import {
  choiceRow,
  findMemory,
  guardParts,
  isRestricted,
  parseMemory,
  readVerified,
  Scrubber,
} from "../../store/index.ts";
import type { Environment } from "../locate.ts";
import { change, type MemoryChangeOptions } from "../memories/writing.ts";
import { type Request, scopeOf } from "../request.ts";
import { onlyInItsFile } from "./choices.ts";
import { withoutLocalPaths } from "./local-paths.ts";

export interface PublishedMemory {
  id: string;
  /** From the top of the repository. */
  file: string;
  outcome: "created" | "updated" | "unchanged";
  /** All that the file holds. */
  text: string;
  /** The kinds of secret that were removed. */
  redacted: string[];
  /** The folders of one machine that were left out, or written as `~`. */
  local_paths: string[];
  /** What it says that is false of the code already. It never held, so the memory will not go stale for it. */
  false_claims: string[];
}

const refusal = (id: string, why: string, remedy: string): KedgeError =>
  new KedgeError("INVALID_INPUT", `${id} cannot be published: ${why}.`, remedy);

export function whyUnpublishable(
  memory: Pick<Memory, "id" | "kind" | "classification">,
  verdict: ShownVerdict,
): [why: string, remedy: string] | undefined {
  if (isRestricted(memory)) return ["it is restricted", "Keep it in the store."];
  if (!PUBLISHED_KINDS.some((kind) => kind === memory.kind)) {
    const why = memory.kind === "person" ? "it is about a person" : "it is the record of a session";
    return [why, "Save what the team needs to know as a fact or a decision, and publish that."];
  }
  // Its claims would date from the new commit, so a failing one would never be noticed again.
  if (!isBroken(verdict)) return undefined;
  return [`it is out of date (${verdict.reason})`, `Correct it with \`kedge edit ${memory.id}\`.`];
}

/** The memory, if it may be published. For use inside a read. */
export async function publishable(request: Request, id: string): Promise<Memory> {
  const { engine, workspace } = request;
  const entry = findMemory(engine, scopeOf(request), id);
  if (entry.published || (entry.replaced && entry.live)) throw onlyInItsFile(entry);
  const { content, doubt } = readVerified(engine, entry);
  const memory = content && parseMemory(content);
  if (entry.status !== "active") throw refusal(id, `its status is ${entry.status}`, "Publish an active memory.");
  if (!memory) throw refusal(id, doubt ?? "its file cannot be read", "See `kedge review`.");
  const unfit = whyUnpublishable(memory, await workspace.verdictOf(memory));
  if (unfit) throw refusal(id, ...unfit);
  return memory;
}

/** The owner may have added a pattern since it was saved. An agent's wording of a rule is not the rule. */
function wordsToPublish(
  memory: Memory,
  scrub: Scrubber,
  { project, userHome }: Environment,
  local: Set<string>,
): Published {
  const { id, kind, session } = memory;
  const tops = workTrees(project.top);
  const plain = (text: string): string => {
    const portable = withoutLocalPaths(visible(text), tops, userHome, local);
    // A short name of a session may be a plain word.
    return session && /\d/.test(session) && session.length >= 8 ? portable.replaceAll(session, "[session]") : portable;
  };
  const body = scrub.body(plain(instructionOf(memory) ?? memory.body), [memory.title]).trim();
  const title =
    hasOwnTitle(memory) && memory.title !== defaultTitle(body) ? scrub.line(plain(memory.title)) : defaultTitle(body);
  const offered = memory.guard ?? sharedGuardOf(memory);
  const { paths, guard } = scrub.patterns({
    paths: memory.paths?.map(plain),
    guard: offered && { ...offered, commands: offered.commands.map(plain), paths: offered.paths.map(plain) },
  });
  const tags = scrub.tags(memory.tags.filter((tag) => tag !== UNATTENDED_TAG).map(plain));
  const given = memory.anchors.filter(({ auto, claim }) => !auto && !claim).map(specOf);
  return { id, kind, title, body, tags, paths, guard, specs: [...new Set(given)].map((spec) => scrub.line(spec)) };
}

function refuseFolder({ project, home, code }: Environment): void {
  const folder = join(project.top, PUBLISHED_FOLDER);
  const fault = (message: string, remedy: string): KedgeError => new KedgeError("INVALID_INPUT", message, remedy);
  if (!code?.hasGit) throw fault("Memories are published through git, and this is no repository.", "Run this in one.");
  if (isKedgeHome(project.top, home))
    throw fault(`${folder} is Kedge's own home, which must never be committed.`, "Publish in another repository.");
  if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === false)
    throw fault(`${folder} is a link or a file, and not a folder.`, "Remove it, and publish again.");
}

function writeWhole(file: string, text: string): void {
  const temp = join(file, "..", `.${process.pid}.tmp`);
  try {
    writeFileSync(temp, text, { flag: "wx" });
    rename(temp, file);
  } finally {
    removeFile(temp);
  }
}

/** All are checked before any is written. The ledger notes each, so that its file can later stand in for it. */
export async function publish(request: Request, here: Environment, ids: string[], options: MemoryChangeOptions) {
  const { engine } = request;
  const { top } = here.project;
  ownerOnly(request.caller, "publish a memory");
  if (isPersonal(engine.storePaths)) {
    const remedy = `If the team should have it, run \`kedge move ${ids[0]} --project\` first.`;
    throw refusal(ids[0] ?? "", "it is personal", remedy);
  }
  refuseFolder(here);
  const paths = pathsById(readWorkTree(top));
  const planOne = async (id: string) => {
    const [memory, scrub] = [await publishable(request, id), new Scrubber(engine)];
    const local = new Set<string>();
    const words = wordsToPublish(memory, scrub, here, local);
    const file = paths.get(id) ?? `${PUBLISHED_FOLDER}/${fileNameOf(words)}`;
    const text = renderFile(words);
    const {
      memory: parsed,
      problems: [problem],
    } = parseFile({ path: file, bytes: Buffer.from(text) }, engine.redact);
    if (problem)
      throw refusal(id, `its file could not be served (${problem.message})`, `Change it with \`kedge edit ${id}\`.`);
    const bytes = readIfPresent(join(top, file));
    const there = bytes && (decodeLines(bytes) ?? "");
    if (there !== undefined && there !== text && sha256Hex(there) !== engine.catalog.published.choice(id).file_sha256)
      throw new KedgeError(
        "CONFLICT",
        `${file} has been edited, and publishing would undo that.`,
        "Edit the file, or delete it first.",
      );
    const outcome = there === undefined ? "created" : there === text ? "unchanged" : "updated";
    const choice = {
      written: guardParts(memory.guard && words.guard),
      copy_sha256: engine.catalog.published.hashOfCopy(id),
      file_sha256: sha256Hex(text),
      kept: false,
    };
    return {
      choice,
      result: {
        id,
        file,
        outcome,
        text,
        redacted: scrub.kinds,
        local_paths: [...local],
      } satisfies Partial<PublishedMemory>,
      claimed: parsed?.claimed ?? "",
    };
  };
  const planned = await engine.read(async () => {
    const all = [];
    for (const id of ids) all.push(await planOne(id));
    return all;
  });
  const [ignored] = ignoredAmong(
    top,
    planned.map(({ result }) => result.file),
  );
  if (ignored) {
    const remedy = `Remove the line that \`git check-ignore -v ${PUBLISHED_FOLDER}/x.md\` shows, and publish again.`;
    throw new KedgeError("INVALID_INPUT", `Git ignores ${ignored}, so it would never reach the team.`, remedy);
  }
  const now = new Codebase(request.workspace.judgeOf().tree);
  const written = planned.map(({ claimed }) => ({ claimed, specs: [], earlier: [] }));
  const findings = await new PublishedClaims(now, (text) => engine.redact(text).text, [], 0).examine(written);
  await change(
    request,
    ({ plan }) => {
      for (const { choice, result } of planned) {
        const before = engine.catalog.published.choice(result.id);
        if (result.outcome === "created" || JSON.stringify({ ...before, ...choice }) !== JSON.stringify(before))
          plan.record(choiceRow("write", result.id, choice));
      }
    },
    options,
  );
  const results = planned.map(
    ({ result }, at): PublishedMemory => ({
      ...result,
      false_claims: findings[at]?.neverHeld.map(({ reason }) => reason) ?? [],
    }),
  );
  for (const { file, text, outcome } of options.dryRun ? [] : results) {
    mkdirSync(join(top, PUBLISHED_FOLDER), { recursive: true });
    if (outcome !== "unchanged") writeWhole(join(top, file), text);
  }
  return results;
}
