// Purging a memory from every place that holds it, and keeping its text from coming back.

export { ownWords } from "./own-words.ts";
export { Passages } from "./passages.ts";
export { dreamsQuoting, placesIn, projectsShown, quarantinedCopies } from "./places.ts";
export { planPurge } from "./purge.ts";
export { momentOf, PurgeBlocklist } from "./purge-blocklist.ts";
export { idsPurgedHere, isErasing, notePurged } from "./purged-ids.ts";
export { hashesIn, type Remains, remainsOf } from "./remains.ts";
export { rewriteSessionTexts, sessionTexts } from "./session-texts.ts";
export { holdersOf, noteTeamPurgesIn, planTeamPurge } from "./team-purge.ts";
