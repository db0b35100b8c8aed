// Hooks read settings, so this schema uses zod's small build, which bundles to a few kilobytes.
import * as z from "zod/mini";

const filled = z.string().check(z.minLength(1));

/** Every setting, with its default. docs/settings.md explains each. */
export const settingsSchema = z.strictObject({
  isolate_agents: z._default(z.boolean(), false),
  redact: z._default(z.array(z.strictObject({ name: filled, pattern: filled })), []),
});

export type Settings = z.infer<typeof settingsSchema>;
