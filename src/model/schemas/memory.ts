// The zod schemas of a stored memory and of the library's inputs about memories, with the types derived from them.
import * as z from "zod";
import { isoTime, parseTime } from "../dates.ts";
import { LIMITS } from "../limits.ts";
import { visible } from "../text.ts";
import {
  AUDIENCES,
  CLASSIFICATIONS,
  isCommitId,
  KINDS,
  MEMORY_ID,
  ORIGINS,
  RECALL_METHODS,
  STATUSES,
  SYNC_CLASSES,
} from "../vocabulary.ts";
import { guardInputSchema, guardSchema, pathPatterns } from "./rule.ts";
import { whenSchema } from "./when.ts";

const isFilled = (value: string): boolean => /\S/.test(visible(value));
const text = (maxChars: number) => z.string().max(maxChars, { abort: true }).refine(isFilled, "is empty");

const body = z
  .string()
  .refine((value) => Buffer.byteLength(value) <= LIMITS.bodyBytes, {
    error: `is over the limit of ${LIMITS.bodyBytes / 1024} KiB`,
    params: { tooLarge: true },
    abort: true,
  })
  .refine(isFilled, "is empty");
const title = text(LIMITS.titleChars);
const tags = z.array(text(LIMITS.tagChars)).max(LIMITS.tags);
const key = text(LIMITS.keyChars);
const session = text(LIMITS.sessionChars);
const quote = text(LIMITS.quoteChars);
const kind = z.enum(KINDS);
const classification = z.enum(CLASSIFICATIONS);
/** The owner's word that the person whom the memory is about has agreed to it. */
const consent = z.literal(true).optional();
export const hash = z.string().regex(/^[0-9a-f]{64}$/, "must be a SHA-256 hash in lower-case hex");

export const memoryId = z.string().regex(MEMORY_ID, "must be a memory id, such as mem-k3v7q2xw5a");
export const agentName = z
  .string()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9._-]{0,39}$/, "must be up to 40 letters, digits, dots and dashes, such as codex");

export const anyTime = z.union([z.string(), z.number()]).transform((value, context) => {
  const ms = parseTime(value);
  if (ms !== undefined) return isoTime(ms);
  const message = "is not a date that can be read only one way: write it as 2026-01-31 or 2026-01-31T09:30:00Z";
  context.issues.push({ code: "custom", input: value, message });
  return z.NEVER;
});

const anchorSpecs = z.array(text(LIMITS.anchorChars)).max(LIMITS.anchors);

/** Something in the code that a memory rests on. docs/freshness.md explains each kind. */
const evidenceSchema = z.object({
  kind: z.enum(["params", "arity", "param", "value", "signature", "calls", "uses", "line"]),
  text: z.string(),
  /** A parameter's position, or how many tokens a line's phrases may span. */
  at: z.int().optional(),
});
export type Evidence = z.infer<typeof evidenceSchema>;

/** Something that a text says of the code, and that can be tested. docs/freshness.md explains each kind. */
const claimSchema = z.object({
  kind: z.enum([
    "path",
    "glob",
    "script",
    "manager",
    "dependency",
    "version",
    "name",
    "setting",
    "flag",
    "symbol",
    "mention",
  ]),
  /** The path, pattern, script, package or word that it is about. */
  name: z.string().max(LIMITS.anchorChars),
  /** The program that runs a script. */
  tool: z.string().max(LIMITS.anchorChars).optional(),
  /** The version or value that is stated, or "()" for a name that is called. */
  value: z.string().max(LIMITS.anchorChars).optional(),
  /** The folder in which it holds, "" being the top. Without one, it may hold anywhere in the project. */
  folder: z.string().max(LIMITS.anchorChars).optional(),
});
export type Claim = z.infer<typeof claimSchema>;

const anchorSchema = z.object({
  /** With a claim, the file or folder in which it was seen to hold. */
  path: z.string(),
  claim: claimSchema.optional(),
  /** The words by which the text makes the claim, or names the path. */
  spelling: z.string().optional(),
  /** The path that the text still has for it, if it was confirmed after a move. */
  formerly: z.string().optional(),
  /** With its containers, as `Class.method`. */
  symbol: z.string().optional(),
  type: z.enum(["function", "class", "type", "value"]).optional(),
  evidence: z.array(evidenceSchema).optional(),
  /** Found in the memory's text, not given by its writer. */
  auto: z.literal(true).optional(),
  /** Anchors of one group are alternatives for a name that is defined in several places. */
  group: z.int().optional(),
  /** Set if the file had other definitions of this name: whether the memory could be about those too. */
  namesakes: z.enum(["included", "excluded"]).optional(),
  /** The signature or value, where the memory quotes neither. A change to it is drift. */
  declared: evidenceSchema.optional(),
  /** Fingerprints of the file, the declaration and the lines. A folder has none. */
  hash: z.string().optional(),
  head: z.string().optional(),
  sketch: z.string().optional(),
  /** What was checked out at the time. The code itself may not have been committed. */
  commit: z.string().optional(),
});
export type Anchor = z.infer<typeof anchorSchema>;

const sourceSchema = z.object({
  id: memoryId,
  agent: agentName,
  origin: z.enum(ORIGINS),
  session: session.optional(),
  created_at: z.string(),
});

export const fingerprint = z.string().regex(/^[0-9a-f]{16}$/, "must be a store's fingerprint, 16 hex digits");

const provenanceSchema = z.object({
  format: z.string(),
  /** What the source calls it: a row, an id or a file. */
  record: z.string().optional(),
  /** For another store's memory: that store, the hash of the row that put it there, and its revision's time. */
  store: fingerprint.optional(),
  chain: hash.optional(),
  updated_at: z.string().optional(),
  /** The paths that the source gave a rule. They tell its changes from the owner's. */
  paths: pathPatterns.optional(),
});
export type Provenance = z.infer<typeof provenanceSchema>;

const proposedActSchema = z.object({
  act: z.enum(["forget", "edit", "confirm", "undo", "supersede"]),
  /** The memory that it would change, as it then was. */
  id: memoryId,
  rev: z.string(),
  was_forgotten: z.literal(true).optional(),
  /** For an edit or a confirmation: the fields that the memory would take from the candidate, and its new sharing. */
  fields: z.array(z.enum(["title", "kind", "tags", "anchors"])).optional(),
  sync_class: z.enum(SYNC_CLASSES).optional(),
  /** The active memory that would supersede it. */
  by: memoryId.optional(),
  /** For an edit that a teammate made to a guarded rule: it would take their whole version, or lose its guard. */
  from_team: z.enum(["version", "no_guard"]).optional(),
  /** The teammate whose version that is. */
  shared_by: z.string().optional(),
});
export type ProposedAct = z.infer<typeof proposedActSchema>;

/** What capture, applied proposals, imports and sync have added to a memory. */
const extraSchema = z.object({
  imported_from: provenanceSchema.optional(),
  /** For a captured rule: the user typed its first line. Any further lines are an agent's wording. */
  typed: z.literal(true).optional(),
  /** For a personal rule: the projects' captured rules of the same sentence, which accepting it retires. */
  project_copies: z.array(memoryId).optional(),
  /** Names the rewind that took back the turn in which it was typed. */
  rewound: z.string().optional(),
  /** For a captured decision: the episodes of the turns that led to it, in order. */
  turns: z.array(memoryId).optional(),
  /** The memories that were merged into it. */
  merged_from: z.array(sourceSchema).optional(),
  /** The sessions in which it came up. */
  recurred_in: z.array(z.string()).optional(),
  last_verified_at: z.string().optional(),
  /** The name of the hub token that its words came with. */
  shared_by: z.string().optional(),
  /** Set on a candidate that holds the losing one of two edits made at once. It names the edited memory. */
  conflict_of: memoryId.optional(),
  /** Set on a candidate that is never served, and only proposes this act on another memory. */
  proposal: proposedActSchema.optional(),
  /** For a candidate that supersedes: the revisions that its writer meant to replace. */
  replaced_revs: z.array(z.string()).optional(),
  /** A guard that stops nothing until the owner accepts it, when it takes the place of `guard`. */
  proposed_guard: guardSchema.optional(),
  /** The last guard that a teammate or an import gave it, accepted or not. It is empty if they have removed theirs. */
  offered_guard: guardSchema.optional(),
});

/** One revision of a memory, as its file holds it. */
export const memorySchema = z.object({
  id: memoryId,
  rev: z.string(),
  parents: z.array(z.string()),
  key: key.optional(),
  kind,
  title,
  body,
  tags,
  /** For a rule: it holds only for files that fit one of these patterns. */
  paths: pathPatterns.optional(),
  guard: guardSchema.optional(),
  anchors: z.array(anchorSchema),
  created_at: z.string(),
  updated_at: z.string(),
  session: session.optional(),
  agent: agentName,
  origin: z.enum(ORIGINS),
  audience: z.enum(AUDIENCES),
  sync_class: z.enum(SYNC_CLASSES),
  classification: classification.optional(),
  /** For a memory about a person. The event names a note, `meta/consent/<event>.md`. */
  consent: z.object({ has_consent: z.literal(true), consent_event: z.string() }).optional(),
  status: z.enum(STATUSES),
  supersedes: z.array(memoryId).optional(),
  superseded_by: memoryId.optional(),
  extra: extraSchema.optional(),
});
export type Memory = z.infer<typeof memorySchema> & {
  /** Set if it comes from the integration branch: its file there, and the commit that wrote that. It is never stored. */
  published?: {
    file: string;
    commit: string;
    /** That commit's author, as `Name <address>`. */
    author?: string | undefined;
    /** Its claims have not been read yet. */
    unread?: true;
    /** A claim that fails, in a clone that is too shallow to show whether it ever held. */
    doubt?: { reason: string; isCertain: boolean };
  };
};

/** What every BRAIN reader requires of a row and of a file's metadata. `ts_ns` is past what `z.int` allows. */
export const brainFields = {
  actor: z.string(),
  ts_ns: z.number().refine(Number.isInteger, "must be a whole number").meta({ type: "integer" }),
};

export const frontMatterSchema = memorySchema.omit({ body: true }).extend(brainFields);

/** `<name>.md.meta.json`: the metadata of a Markdown file that has no front matter. */
export const sidecarSchema = z.object({
  id: z.string(),
  kind: z.string(),
  ...brainFields,
  tags: z.array(z.string()).optional(),
  extra: z.looseObject({ body_hash: hash }),
});
export type Sidecar = z.infer<typeof sidecarSchema>;

export const rememberSchema = z.strictObject({
  body,
  title: title.optional(),
  kind: kind.optional(),
  tags: tags.optional(),
  key: key.optional(),
  /** Each is `path` or `path#symbol`. */
  anchors: anchorSpecs.optional(),
  /** Makes it a rule for the files that fit one of these patterns. */
  paths: pathPatterns.optional(),
  /** Makes it a rule with a check, which runs before a tool does. */
  guard: guardInputSchema.optional(),
  supersedes: memoryId.optional(),
  /** From an agent: the user's own words in this session, which make it a rule. */
  quote: quote.optional(),
  share: z.boolean().optional(),
  /** Saves it to the personal store, for every project. */
  personal: z.boolean().optional(),
  /** Pins it to every briefing. For the owner alone. */
  pin: z.boolean().optional(),
  /** `restricted` encrypts it, and keeps it out of search and injected context. */
  classification: classification.optional(),
  consent,
  agent: agentName.optional(),
  session: session.optional(),
  created_at: anyTime.optional(),
});
export type RememberInput = z.input<typeof rememberSchema>;
export type RememberRequest = z.output<typeof rememberSchema>;

export const importLineSchema = rememberSchema.omit({
  supersedes: true,
  quote: true,
  share: true,
  personal: true,
  pin: true,
  consent: true,
});

export const editSchema = z.strictObject({
  body: body.optional(),
  title: title.optional(),
  kind: kind.optional(),
  tags: tags.optional(),
  /** Replaces the anchors that were given. Those found in the text stay. */
  anchors: anchorSpecs.optional(),
  /** Replaces a rule's paths. With none, it holds everywhere. */
  paths: pathPatterns.optional(),
  /** Replaces each part of a rule's guard that is given. A guard with no command and no path is removed. */
  guard: guardInputSchema.optional(),
  share: z.boolean().optional(),
  consent,
  /** Refuse unless the memory's file still has this hash. */
  if_hash: hash.optional(),
});
export type EditInput = z.infer<typeof editSchema>;

export const confirmSchema = editSchema.pick({ anchors: true });
export type ConfirmInput = z.infer<typeof confirmSchema>;

export const moveSchema = z.strictObject({ to: z.enum(["personal", "project"]) });
export type MoveInput = z.infer<typeof moveSchema>;

export const checkSchema = z.strictObject({
  /** Judge by this commit instead of the work tree. */
  ref: text(LIMITS.pathChars).optional(),
  /** Report only what the change since this commit has made stale. */
  diff: text(LIMITS.pathChars).optional(),
});
export type CheckInput = z.infer<typeof checkSchema>;

export const checkInstructionsSchema = z.strictObject({
  ...checkSchema.shape,
  /** Markdown files to check, from the current folder. The default is every instruction file. */
  files: z.array(text(LIMITS.pathChars)).optional(),
});
export type CheckInstructionsInput = z.infer<typeof checkInstructionsSchema>;

export const forgetSchema = z.strictObject({
  reason: text(LIMITS.reasonChars).optional(),
  /** From an agent that forgets a rule: the user's words in this turn that ask for it. */
  quote: quote.optional(),
});
export type ForgetInput = z.infer<typeof forgetSchema>;

export const purgeSchema = forgetSchema.pick({ reason: true }).required().extend({
  /** Also purge records that merely hold its words, even where those are too common to prove a copy. */
  all_matches: z.boolean().optional(),
});
export type PurgeInput = z.infer<typeof purgeSchema>;

const filters = {
  kind: kind.optional(),
  /** Only what came from this client. */
  agent: agentName.optional(),
  /** `owner`, an agent, a teammate on the hub, or whole words of a git author's name or address. */
  author: z
    .string()
    .max(LIMITS.keyChars)
    .refine((name) => /[\p{L}\p{N}]/u.test(name), "has no letter or digit")
    .optional(),
  tag: text(LIMITS.tagChars).optional(),
  /** Bounds on when it was first saved or committed. Both are included. */
  since: whenSchema.optional(),
  until: whenSchema.optional(),
  /** Also other agents' episodes. */
  across_agents: z.boolean().optional(),
  /** Only what is anchored to this file, or in this folder. */
  file: text(LIMITS.anchorChars).optional(),
};

export const recallSchema = z.strictObject({
  query: text(LIMITS.queryChars),
  limit: z.int().min(1).max(LIMITS.hits).optional(),
  include_stale: z.boolean().optional(),
  explain: z.boolean().optional(),
  /** The files in hand. What is anchored to them wins a tie. */
  near: z.array(text(LIMITS.anchorChars)).max(LIMITS.anchors).optional(),
  /** The default is the last of these that the installed model allows. */
  method: z.enum(RECALL_METHODS).optional(),
  ...filters,
});
export type RecallInput = z.infer<typeof recallSchema>;

export const mapSchema = z.strictObject({
  dir: text(LIMITS.anchorChars).optional(),
  /** Build for about this long at most, then answer with what there is. */
  wait_ms: z.int().min(0).optional(),
});
export type MapInput = z.infer<typeof mapSchema>;

export const refreshSchema = z.strictObject({ background: z.boolean().optional(), dryRun: z.boolean().optional() });

export const listSchema = z.strictObject({
  /** Also the memories that are not active. */
  all: z.boolean().optional(),
  limit: z.int().min(1).optional(),
  /** Only these. */
  ids: z.array(memoryId).max(LIMITS.batchOperations).optional(),
  /** Only what the code has outgrown. */
  stale: z.literal(true).optional(),
  /** Only the rules and fixes that an earlier version captured, and today's would not. */
  lapsed: z.literal(true).optional(),
  /** Only what was served until it was forgotten or muted, and can be brought back. */
  forgotten: z.literal(true).optional(),
  /** Only the personal memories, or if false only the project's. */
  personal: z.boolean().optional(),
  /** Only the pinned ones, with those that have changed since. */
  pinned: z.literal(true).optional(),
  ...filters,
});
export type ListInput = z.infer<typeof listSchema>;

const path = z.string().max(LIMITS.pathChars);
const content = z.string().min(1).max(LIMITS.fileBytes);

/** The primitive changes to a store's files. `expected: null` means that the file must not exist. */
export const operationSchema = z.discriminatedUnion("op", [
  z.strictObject({ op: z.literal("put"), path, content }),
  z.strictObject({ op: z.literal("put_if"), path, content, expected: hash.nullable() }),
  z.strictObject({ op: z.literal("move"), path, to: path }),
  z.strictObject({ op: z.literal("tombstone"), path, reason: forgetSchema.shape.reason }),
]);
export type Operation = z.infer<typeof operationSchema>;

export const batchOf = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> =>
  z.array(item).min(1).max(LIMITS.batchOperations);

export const idSchema = z.strictObject({ id: memoryId });
export const batchSchema = z.strictObject({
  batch: z.string().regex(/^batch-[a-z2-7]{10}$/, "must be a batch's id, such as batch-k3v7q2xw5a"),
});
export const commitIdSchema = z.strictObject({
  id: z.string().refine(isCommitId, "must be a commit's hash, or at least its first 7 digits"),
});

/** Strict, because a misspelt `dryRun` would otherwise write. */
export const writeOptionsSchema = z.strictObject({ dryRun: z.boolean().optional() });
export const changeOptionsSchema = writeOptionsSchema.extend({ signal: z.instanceof(AbortSignal).optional() });
/** A memory as it was shown. The status is needed too, because forgetting a memory leaves its hash alone. */
export const seenSchema = z.strictObject({ id: memoryId, hash, status: z.enum(STATUSES) });
export type Seen = z.infer<typeof seenSchema>;
export const memoryChangeOptionsSchema = changeOptionsSchema.extend({ seen: z.array(seenSchema).optional() });
export const repairSchema = writeOptionsSchema.extend({
  /** The digest of the plan that the owner approves. Without it, the plan is only shown. */
  digest: z.string().optional(),
  reason: z.string().optional(),
});
export type RepairInput = z.infer<typeof repairSchema>;

export const idsSchema = z.strictObject({ ids: z.array(memoryId).max(LIMITS.batchOperations) });

export const sessionImportSchema = z.strictObject({
  client: text(LIMITS.tagChars),
  path: z.string().min(1).optional(),
  dryRun: z.boolean().optional(),
  onProgress: z.function().optional(),
});

export const openSchema = z.strictObject({
  cwd: z.string().min(1).optional(),
  path: z.string().min(1).optional(),
  personal: z.boolean().optional(),
  home: z.string().min(1).optional(),
  env: z.unknown().optional(),
  agent: agentName.optional(),
  session: session.optional(),
  create: z.boolean().optional(),
  readOnly: z.boolean().optional(),
  repository: z.boolean().optional(),
});

export const appendSchema = openSchema.pick({ cwd: true, path: true, home: true, env: true }).extend({
  kind: z.string(),
  /** A JSON object. An integer beyond 2^53 is a BigInt. */
  payload: z.unknown(),
  /** The default is `CYBEROS_ACTOR`, or "doc-driven". */
  actor: z.string().optional(),
  /** ISO 8601. The default is `CYBEROS_NOW`, or the clock. */
  now: z.string().optional(),
  dryRun: z.boolean().optional(),
});
export type AppendInput = z.infer<typeof appendSchema>;
