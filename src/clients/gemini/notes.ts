import { dirname, join } from "node:path";
import { memoryFolder, settingIn } from "../shared/notes/memory-folder.ts";
import type { ClientNotes } from "../shared/notes/note.ts";
import { homeOf } from "../shared/profile.ts";
import { profile } from "./profile.ts";

export const gemini: ClientNotes = (places) => {
  const { sessionLog, top } = places;
  const config = homeOf(profile, places);
  const slug = settingIn(join(config, "projects.json"), "projects", top);
  const besideChats = sessionLog && join(dirname(dirname(sessionLog)), "memory");
  return memoryFolder("gemini", [besideChats, slug && join(config, "tmp", slug, "memory")]);
};
