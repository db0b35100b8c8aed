// Settings that follow a store to another place. They can only make it stricter there.
import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../model/settings.ts";
import {
  checkSettings,
  projectSettingsFile,
  readSaved,
  readSettings,
  type StorePaths,
  withSettingsLock,
  writeSettings,
} from "../store/home/index.ts";

type Stricter = { [Name in keyof Settings]: (here: Settings[Name], carried: Settings[Name]) => Settings[Name] };

const without = <Item>(list: Item[], others: Item[]): Item[] =>
  list.filter((item) => !others.some((other) => isDeepStrictEqual(item, other)));

const union = <Item>(here: Item[], carried: Item[]): Item[] => [...here, ...without(carried, here)];
const common = <Item>(here: Item[], carried: Item[]): Item[] => here.filter((item) => carried.includes(item));

const STRICTER: Stricter = {
  integration_branch: (here, carried) => here ?? carried,
  isolate_agents: (here, carried) => here || carried,
  redact: union,
  denylist: union,
  capture: (here, carried) => here && carried,
  review: (here, carried) => (carried === "all" ? carried : here),
  trusted_servers: common,
  // Each rule of this list lets more in, so the two lists are never joined.
  capture_include: (here, carried) => (here.length > 0 ? here : carried),
  capture_exclude: union,
  distiller: (here, carried) => carried && here,
  transcripts: (here, carried) => (here === "off" || carried === "confidential" ? here : carried),
  transcript_days: Math.min,
  share_kinds: common,
  share_captured: (here, carried) => here && carried,
  forge_command: (here, carried) => carried && here,
};

interface SettingsPlan {
  /** The project's new values. */
  changes: Partial<Settings>;
  /** The settings whose carried value would let more in or out than the one here, or is not the one here. */
  declined: string[];
}

/** Only reads. Throws if the result could not be saved. */
export function planSettings(storePaths: StorePaths, carried: Partial<Settings>): SettingsPlan {
  const here = readSettings(storePaths.home, storePaths);
  const own = readSaved(projectSettingsFile(storePaths));
  const plan: SettingsPlan = { changes: {}, declined: [] };
  function consider<Name extends keyof Settings>(name: Name): void {
    const theirs = carried[name] as Settings[Name];
    const value = STRICTER[name](here[name], theirs);
    if (!isDeepStrictEqual(value, here[name])) plan.changes[name] = value;
    const isTaken =
      Array.isArray(theirs) && Array.isArray(value)
        ? without<unknown>(theirs, value).length === 0
        : isDeepStrictEqual(theirs, value);
    if (!isTaken) plan.declined.push(name);
  }
  for (const name of Object.keys(carried).sort()) consider(name as keyof Settings);
  // The project's patterns add to the global ones, so those are not repeated.
  const { redact, denylist } = plan.changes;
  if (redact) plan.changes.redact = [...(own.redact ?? []), ...without(redact, here.redact)];
  if (denylist) plan.changes.denylist = [...(own.denylist ?? []), ...without(denylist, here.denylist)];
  checkSettings(plan.changes);
  return plan;
}

export async function bringSettings(storePaths: StorePaths, carried: Partial<Settings>): Promise<void> {
  const file = projectSettingsFile(storePaths);
  await withSettingsLock(file, () => {
    const { changes } = planSettings(storePaths, carried);
    if (Object.keys(changes).length > 0) writeSettings(file, changes);
  });
}
