// What a rule can carry besides its words: the paths that it holds for, and a guard.
import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { oneLine, visible } from "../text.ts";

const pattern = z
  .string()
  .max(LIMITS.patternChars, { abort: true })
  .overwrite((text) => oneLine(visible(text)).trim())
  .refine((text) => text !== "", { error: "is empty", abort: true });

const fromRoot = (_: string, drive?: string): string => (drive ? `/${drive}/` : "/");

const pathPattern = pattern
  .overwrite((glob) => glob.replace(/^\.\//, "/"))
  // On Windows a full path takes Git Bash's form, so that it is cut to the project's top as it is on other systems.
  .overwrite((glob) => (process.platform === "win32" ? glob.replace(/^([a-z]):[/\\]|^\.\\/i, fromRoot) : glob))
  .refine(
    (glob) => !/^(?:~\/|[a-z]:[/\\]|\.?\/?$)|(?:^|\/)\.\.(?:\/|$)/i.test(glob),
    "must be a pattern of paths inside the project, from its top, such as gen/** or *.lock",
  )
  .refine((glob) => !glob.startsWith("!"), 'cannot start with "!": list the paths that it does hold for');

const commandWords = pattern
  .refine(
    (words) => !/(?:^| )(?:&|\d?>|<)|[|;]|&&/.test(words.replace(/'[^']*'|"[^"]*"/g, "_")),
    "must be one program and its arguments, with no pipe, list or redirection",
  )
  .refine((words) => !/^\w+\(|:\*$/.test(words), 'must be plain words, such as "git push", and not a permission rule')
  .refine((words) => !/^(?:-|\w+=)/.test(words), 'must start with a program, as "git push --force" does');

export const pathPatterns = z.array(pathPattern).max(LIMITS.patterns);
const commands = z.array(commandWords).max(LIMITS.patterns);

/** A check that runs before a tool does. docs/rules.md explains it. */
export const guardSchema = z.object({
  /** Each is a program and arguments that must appear in that order, as whole words. */
  commands,
  /** A write to a file that fits one of these is stopped. */
  paths: pathPatterns,
  /** The call never goes through. Without it, a call is stopped once. */
  block: z.literal(true).optional(),
});
export type Guard = z.infer<typeof guardSchema>;

export const guardInputSchema = z.strictObject({
  commands: commands.optional(),
  paths: pathPatterns.optional(),
  block: z.boolean().optional(),
});
export type GuardInput = z.infer<typeof guardInputSchema>;

export const rehearsalSchema = z.strictObject({ guards: z.array(guardInputSchema).max(LIMITS.batchOperations) });
