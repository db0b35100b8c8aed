import type { ShellName } from "../../model/hook-event.ts";
import { systemShell } from "../shared/hooks/tool-call.ts";

/** The tool is called `bash` whatever runs it. On Windows that is PowerShell, unless `SHELL` names another. */
export const opencodeShell = (): ShellName => (/bash|zsh/i.test(process.env.SHELL ?? "") ? undefined : systemShell());
