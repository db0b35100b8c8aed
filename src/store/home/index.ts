// Where a store is, and what is kept beside it: settings, keys, state files and the log. None of it needs an open store.
export { kedgeHome, personalRoot, storesFolder } from "./home.ts";
export { changeHookRoutes, hookKeyOf, readHookRoutes, type WhyCommands } from "./hook-routes.ts";
export { fingerprint, keyedHash, keyFile } from "./keys.ts";
export { clearLaunchNote, type LaunchNote, readLaunchNote, writeLaunchNote } from "./launch-note.ts";
export { Log, type LogEntry } from "./log.ts";
export { checkManifest, claimManifest, fingerprintOf, isUnmade, manifestFile } from "./manifest.ts";
export { networkDiskWarning } from "./network-disk.ts";
export { explainFailure, ownershipRefusal, refuseIfOwnedByOther } from "./ownership.ts";
export {
  hiddenStoreWarning,
  isStoreInHome,
  type Pointer,
  pointerFile,
  type Range,
  readJson,
  readPointer,
  writePointer,
} from "./pointer.ts";
export {
  findProject,
  gitDirectories,
  type Project,
  type Registry,
  readRegistry,
  registryFile,
} from "./project.ts";
export { takeRole } from "./role-lock.ts";
export {
  checkSettings,
  chosenSettings,
  projectSettingsFile,
  readSaved,
  readSettings,
  userSettingsFile,
  withSettingsLock,
  writeSetting,
  writeSettings,
} from "./settings.ts";
export { addStateIds, readState, readStateIds, removeState, statePath, writeState } from "./state-files.ts";
export {
  forPersonalStore,
  isPersonal,
  personalWitness,
  realPath,
  type StorePaths,
  storePathsOf,
} from "./store-paths.ts";
export { leaveSudo } from "./sudo.ts";
export { workTreeOf, workTrees } from "./work-trees.ts";
