import { writeCaptureSetting } from "../capture/boundaries/capture-pauses.ts";
import { type Caller, ownerOnly } from "../model/caller.ts";
import type { Settings } from "../model/settings.ts";
import {
  projectSettingsFile,
  readSettings,
  userSettingsFile,
  withSettingsLock,
  writeSetting,
} from "../store/settings.ts";
import { locateSite, type StoreLocation, storeRoot, surroundingsOf } from "./locate.ts";

export interface Configuration {
  settings: Settings;
  /** The files that they come from, the one that wins last. */
  files: string[];
}

export function readConfiguration(location: StoreLocation): Configuration {
  const here = surroundingsOf(location);
  const site = storeRoot(here) ? locateSite(here) : undefined;
  const files = [userSettingsFile(here.home), ...(site ? [projectSettingsFile(site)] : [])];
  return { settings: readSettings(here.home, site), files };
}

/** Sets a setting for this project, or for every project; an undefined value removes it. */
export async function configure(
  location: StoreLocation,
  caller: Caller,
  name: string,
  value: unknown,
  everywhere: boolean,
): Promise<void> {
  ownerOnly(caller, "change Kedge's settings");
  const here = surroundingsOf(location);
  const file = everywhere ? userSettingsFile(here.home) : projectSettingsFile(locateSite(here));
  await withSettingsLock(file, () =>
    name === "capture" ? writeCaptureSetting(file, value) : writeSetting(file, name, value),
  );
}
