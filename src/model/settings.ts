// Hooks read settings, so this schema uses zod's small build, and is built only when there is a file to check.
import * as z from "zod/mini";

const BRANCH_NAME = /^(?![-/])(?!.*\.\.)[^\0- ~^:?*[\\]{1,200}$/;

function buildSchema() {
  const filled = z.string().check(z.minLength(1));
  return z.strictObject({
    integration_branch: z.nullable(z.string().check(z.regex(BRANCH_NAME, "must be a branch's name, such as main"))),
    isolate_agents: z.boolean(),
    redact: z.array(z.strictObject({ name: filled, pattern: filled })),
  });
}

export type Settings = z.infer<ReturnType<typeof buildSchema>>;

/** docs/settings.md explains each. */
export const DEFAULT_SETTINGS: Settings = {
  integration_branch: null,
  isolate_agents: false,
  redact: [],
};

let schema: z.ZodMiniType<Partial<Record<keyof Settings, unknown>>> | undefined;

/** What a settings file may hold. */
export function settingsSchema(): z.ZodMiniType<Partial<Settings>> {
  schema ??= z.partial(buildSchema());
  return schema as z.ZodMiniType<Partial<Settings>>;
}
