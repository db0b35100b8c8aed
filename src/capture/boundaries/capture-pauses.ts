// When `kedge config` had capture off. Hooks mark such turns too, but only in the stores that they come to.
import { dirname } from "node:path";
import { projectSettingsFile, type Range, readSaved, type StorePaths, writeSetting } from "../../store/home/index.ts";
import { readOffMarks, writeOffMarks } from "./off-marks.ts";

const PAUSES = { agent: "setting", session: "capture" };

const pausesIn = (folder: string): Range[] => readOffMarks(folder, PAUSES)?.ranges ?? [];
/** A settings file that is edited by hand would leave the last pause open for ever. */
const hasEnded = ([, to]: Range): boolean => to !== null;

/** The project's own pauses, and the user's unless the project overrides that setting. */
export function capturePauses(storePaths: StorePaths): Range[] {
  const folders = readSaved(projectSettingsFile(storePaths)).capture
    ? [storePaths.state]
    : [storePaths.state, storePaths.home];
  return folders.flatMap(pausesIn).filter(hasEnded);
}

/** Sets `capture` in a settings file, and notes beside it when a pause begins or ends. */
export function writeCaptureSetting(file: string, value: unknown): void {
  const wasOff = readSaved(file).capture === false;
  writeSetting(file, "capture", value);
  if (wasOff === (value === false)) return;
  const pauses = pausesIn(dirname(file));
  const ranges: Range[] = wasOff
    ? pauses.map(([from, to]) => [from, to ?? Date.now()])
    : [...pauses.filter(hasEnded), [Date.now(), null]];
  writeOffMarks(dirname(file), PAUSES, { ranges, settled: 0 });
}
