import { resolve } from "node:path";
import type { ClientName } from "../../names.ts";
import { type ClientProfile, homeOf } from "../profile.ts";

/** A Node, and the file of the `kedge` command. */
export interface Installation {
  node: string;
  script: string;
}

/** How a client starts Kedge. Nothing is looked up on PATH, because a client's is not the user's. */
export interface Launcher {
  program: string;
  script: string;
  args: string[];
  isWindows?: boolean | undefined;
  /** What `script` starts, where it is the start script. */
  target?: Installation;
}

/** How a client runs one of its entries. A hook that it sends to the MCP server is known by its key. */
export type Start =
  | { kind: "program" | "server"; words: string[] }
  | { kind: "sh" | "powershell" | "powershell or cmd"; line: string }
  | { kind: "served"; key: string };

export interface SetupContext {
  userHome: string;
  kedgeHome: string;
  env: NodeJS.ProcessEnv;
  launcher: Launcher;
}

/** What installing did to a file that its text does not show. Names and white space only: settings hold secrets. */
export interface Footprint {
  /** The places that Kedge made, and so may take away. */
  created: string[];
  /** The white space inside each container that was empty before. */
  blanks: Record<string, string>;
}

export interface Inspection {
  installed: boolean;
  /** The entries that Kedge needs and the file lacks. */
  missing: string[];
  /** The program and then the script that each entry starts. */
  launched: string[];
  starts: Start[];
  /** What in the file stops the client from using the entries, each with its remedy. */
  obstacles: string[];
}

/** Edits one settings file as text, with no I/O. An absent file is the empty text. Throws `InvalidSettings`. */
export interface SettingsEditor {
  install(text: string, footprint?: Footprint): { text: string; footprint: Footprint };
  uninstall(text: string, footprint?: Footprint): string;
  inspect(text: string): Inspection;
  /** True if the file is Kedge's alone, and so goes with its content. */
  isWholeFile?: boolean;
}

/** Something that only the user may do, and without which the client skips Kedge's hooks. */
export interface PendingStep {
  message: string;
  remedy: string;
  /** True if the client has had a session since the hooks were written. */
  isOverdue: boolean;
}

/** Where one agent client keeps its settings, and what Kedge puts there. */
export interface ClientSetup {
  name: ClientName;
  /**
   * Keyed by a name that stays the same wherever the file is. `hasLock`: the client locks the file to rewrite it.
   * With `key`, hooks go to the MCP server.
   */
  files(
    context: SetupContext,
    key?: string,
  ): Record<string, { path: string; editor: SettingsEditor; hasLock?: boolean }>;
  /** For a client that can send hooks to the MCP server. */
  serverHooks?: {
    /** The oldest version that is known to do so, and to wait for a server that is still starting. */
    since: string;
    /** Whether the text of the file named "server" switches Kedge's server off, in any project. */
    isSwitchedOff(text: string): boolean;
  };
  /** What the user must still do after the files have changed. */
  afterInstall: string[];
  /** Called before `init` changes the files, to note what `waitsFor` could not tell afterwards. */
  beforeChange?(context: SetupContext): void;
  /** The step of `afterInstall` that is still to do. Asked only when the files are valid and hold every entry. */
  waitsFor?(context: SetupContext): PendingStep | undefined;
}

/** Absolute, since a receipt names a file by its path. */
export const settingsFolder = (profile: ClientProfile, context: SetupContext): string =>
  resolve(homeOf(profile, context));

export const restartStep = ({ displayName }: ClientProfile): string =>
  `Restart any ${displayName} session that is open.`;

/** A fault at one place in a settings file. The message never quotes the file. */
export class InvalidSettings extends Error {
  readonly line: number;
  readonly remedy: string;

  constructor(problem: string, textBefore: string, remedy = "Correct that line") {
    super(problem);
    this.line = textBefore.split("\n").length;
    this.remedy = remedy;
  }
}
