import { dirname, join } from "node:path";
import { IS_WINDOWS } from "../../platform/os/system.ts";
import { memoryFolder, settingIn } from "../shared/notes/memory-folder.ts";
import type { ClientNotes } from "../shared/notes/note.ts";
import { homeOf } from "../shared/profile.ts";
import { profile } from "./profile.ts";

export const gemini: ClientNotes = (places) => {
  const { sessionLog, top } = places;
  const config = homeOf(profile, places);
  // On Windows, Gemini CLI keeps its projects' paths in lower case.
  const slug = settingIn(join(config, "projects.json"), "projects", IS_WINDOWS ? top.toLowerCase() : top);
  const besideChats = sessionLog && join(dirname(dirname(sessionLog)), "memory");
  return memoryFolder("gemini", [besideChats, slug && join(config, "tmp", slug, "memory")]);
};
