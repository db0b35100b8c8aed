import { writeCaptureSetting } from "../capture/boundaries/capture-pauses.ts";
import { type Caller, ownerOnly } from "../model/caller.ts";
import type { Settings } from "../model/settings.ts";
import {
  projectSettingsFile,
  readSettings,
  userSettingsFile,
  withSettingsLock,
  writeSetting,
} from "../store/home/index.ts";
import { environmentOf, locateStore, type StoreLocation, storeRoot } from "./locate.ts";

interface Configuration {
  settings: Settings;
  /** The settings files. A later one overrides an earlier one. */
  files: string[];
}

export function readConfiguration(location: StoreLocation): Configuration {
  const here = environmentOf(location);
  const storePaths = storeRoot(here) ? locateStore(here) : undefined;
  const files = [userSettingsFile(here.home), ...(storePaths ? [projectSettingsFile(storePaths)] : [])];
  return { settings: readSettings(here.home, storePaths), files };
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
  const here = environmentOf(location);
  const file = everywhere ? userSettingsFile(here.home) : projectSettingsFile(locateStore(here));
  await withSettingsLock(file, () =>
    name === "capture" ? writeCaptureSetting(file, value) : writeSetting(file, name, value),
  );
}
