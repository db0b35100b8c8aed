// Hooks read settings, so this schema uses zod's small build, and is built only when there is a file to check.
import * as z from "zod/mini";
import { LIMITS } from "./limits.ts";
import type { MatchRule } from "./match.ts";
import { faultInRule } from "./match-faults.ts";
import { KINDS, TRANSCRIPT_CLASSES } from "./vocabulary.ts";

const BRANCH_NAME = /^(?![-/])(?!.*\.\.)[^\0- ~^:?*[\\]{1,200}$/;

const VARIABLE_NAME = /^[A-Z_][A-Z0-9_]{0,99}$/;
/** Without a user, a query or a fragment, any of which could carry a key. */
const BARE_URL = /^https?:\/\/[^\s/@?#]+(\/[^\s?#]*)?$/;

function buildSchema() {
  const filled = z.string().check(z.minLength(1));
  const rule = z.custom<MatchRule>().check(({ value, issues }) => {
    const fault = faultInRule(value);
    if (fault) issues.push({ code: "custom", input: value, ...fault });
  });
  const rules = z.array(rule).check(z.maxLength(LIMITS.matchRules));
  const isEndpoint = (url: string): boolean => BARE_URL.test(url) && URL.canParse(url);
  const distiller = z.strictObject({
    provider: z.enum(["openai", "anthropic"]),
    model: filled,
    base_url: z.optional(z.string().check(z.refine(isEndpoint, "must be an http(s) address with no user or query"))),
    allow_http: z.optional(z.boolean()),
    api_key_env: z.optional(
      z.string().check(z.regex(VARIABLE_NAME, "must be a variable's name in capitals, never the key itself")),
    ),
    daily_calls: z.optional(z.int().check(z.gte(1), z.lte(LIMITS.distillerDailyCalls))),
  });
  return z.strictObject({
    integration_branch: z.nullable(z.string().check(z.regex(BRANCH_NAME, "must be a branch's name, such as main"))),
    isolate_agents: z.boolean(),
    redact: z.array(z.strictObject({ name: filled, pattern: filled })),
    denylist: z.array(
      z.strictObject({
        id: z.string().check(z.regex(/^[\w.-]{1,100}$/, 'must be up to 100 letters, digits, "_", "-" and "."')),
        pattern: filled,
      }),
    ),
    capture: z.boolean(),
    review: z.enum(["outside", "all"]),
    trusted_servers: z.array(filled),
    capture_include: rules,
    capture_exclude: rules,
    distiller: z.nullable(distiller),
    transcripts: z.enum(["off", ...TRANSCRIPT_CLASSES]),
    transcript_days: z.int().check(z.gte(0), z.lte(LIMITS.retentionDays)),
    share_kinds: z.array(z.enum(KINDS)),
    share_captured: z.boolean(),
    forge_command: z.nullable(z.array(filled).check(z.minLength(1))),
  });
}

export type Settings = z.infer<ReturnType<typeof buildSchema>>;

/** docs/settings.md explains each. */
export const DEFAULT_SETTINGS: Settings = {
  integration_branch: null,
  isolate_agents: false,
  redact: [],
  denylist: [],
  capture: true,
  review: "outside",
  trusted_servers: [],
  capture_include: [],
  capture_exclude: [],
  distiller: null,
  transcripts: "off",
  transcript_days: 30,
  share_kinds: [],
  share_captured: false,
  forge_command: null,
};

let schema: z.ZodMiniType<Partial<Record<keyof Settings, unknown>>> | undefined;

/** What a settings file may hold. */
export function settingsSchema(): z.ZodMiniType<Partial<Settings>> {
  schema ??= z.partial(buildSchema());
  return schema as z.ZodMiniType<Partial<Settings>>;
}
