// Hooks read settings, so this schema uses zod's small build, and is built only when there is a file to check.
import * as z from "zod/mini";

function buildSchema() {
  const filled = z.string().check(z.minLength(1));
  return z.strictObject({
    isolate_agents: z.boolean(),
    redact: z.array(z.strictObject({ name: filled, pattern: filled })),
  });
}

export type Settings = z.infer<ReturnType<typeof buildSchema>>;

/** docs/settings.md explains each. */
export const DEFAULT_SETTINGS: Settings = {
  isolate_agents: false,
  redact: [],
};

let schema: z.ZodMiniType<Partial<Record<keyof Settings, unknown>>> | undefined;

/** What a settings file may hold. */
export function settingsSchema(): z.ZodMiniType<Partial<Settings>> {
  schema ??= z.partial(buildSchema());
  return schema as z.ZodMiniType<Partial<Settings>>;
}
