// Tells instruction files by their paths, and the folder that each is about.
import { anyOf, INSTRUCTION_FILES, RULE_FOLDERS } from "../../clients/instruction-files.ts";

/** As paths from the folder that they are about. */
export const MAIN_FILES = [...INSTRUCTION_FILES, "CLAUDE.local.md", "AGENTS.override.md"];
const RULES = RULE_FOLDERS.map(({ folder }) => folder);
const SKILLS = [".agents", ".claude", ".codex", ".cursor", ".gemini", ".github"].map((folder) => `${folder}/skills`);
export const USUAL_PLACES = [...MAIN_FILES, ...RULES, ...SKILLS];

const RULE_OR_SKILL = new RegExp(`(?:^|/)(?:${anyOf(RULES)}/.{1,400}\\.mdc?|${anyOf(SKILLS)}/.{1,400}/SKILL\\.md)$`);
const MAIN_FILE = new RegExp(`(?:^|/)${anyOf(MAIN_FILES)}$`);

export interface Place {
  /** The folder that the file gives instructions for, "" being the top. */
  folder: string;
  /** Rules and skills are often written for any project, or copied from another. */
  isGeneric: boolean;
}

/** Undefined for a file that no client loads by its name. */
export function placeOf(path: string): Place | undefined {
  const generic = RULE_OR_SKILL.exec(path);
  const match = generic ?? MAIN_FILE.exec(path);
  return match ? { folder: path.slice(0, match.index), isGeneric: generic !== null } : undefined;
}
