import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { readIfPresent, replaceFile } from "../ledger/durable.ts";
import { createDenylist } from "../model/denylist.ts";
import { KedgeError } from "../model/errors.ts";
import { createRedactor } from "../model/redaction/redact.ts";
import { DEFAULT_SETTINGS, type Settings, settingsSchema } from "../model/settings.ts";
import { validate } from "../model/validate.ts";
import { PRIVATE_FOLDER } from "./home.ts";
import type { Site } from "./site.ts";

export const userSettingsFile = (home: string): string => join(home, "settings.json");
export const projectSettingsFile = (site: Site): string => join(site.state, "settings.json");

function readSaved(file: string): Partial<Settings> {
  // Trimming also takes off a byte-order mark.
  const text = readIfPresent(file)?.toString().trim();
  if (!text) return {};
  try {
    return validate(settingsSchema(), JSON.parse(text));
  } catch (cause) {
    // The parser's own message quotes the file.
    const reason = cause instanceof KedgeError ? cause.message : "It is not valid JSON in UTF-8.";
    const remedy = "Correct the file. `kedge config` lists the settings.";
    throw new KedgeError("INVALID_SETTINGS", `${file} cannot be used. ${reason}`, remedy, { cause });
  }
}

/** The project's settings over the user's. Redaction patterns and denylists add up, so a project cannot switch one off. */
export function readSettings(home: string, site?: Site): Settings {
  const user = readSaved(userSettingsFile(home));
  const project = site ? readSaved(projectSettingsFile(site)) : {};
  const redact = [...(user.redact ?? []), ...(project.redact ?? [])];
  const denylist = [...(user.denylist ?? []), ...(project.denylist ?? [])];
  return { ...DEFAULT_SETTINGS, ...user, ...project, redact, denylist };
}

/** Sets one setting, or removes it when `value` is undefined. */
export function writeSetting(file: string, name: string, value: unknown): void {
  const saved = { ...readSaved(file), [name]: value };
  const { redact, denylist = [] } = validate(settingsSchema(), saved);
  createRedactor(redact);
  createDenylist(denylist);
  mkdirSync(dirname(file), PRIVATE_FOLDER);
  replaceFile(file, Buffer.from(`${JSON.stringify(saved, null, 2)}\n`));
}
