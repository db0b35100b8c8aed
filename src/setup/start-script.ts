// The shell script through which clients start Kedge on macOS and Linux. Their settings name only this script, so an
// upgrade of Node changes nothing in them, and Codex goes on trusting the hooks.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Installation, Launcher, SetupContext } from "../clients/shared/settings/client-setup.ts";
import { CANNOT_START, HOME_SCRIPT } from "../clients/shared/settings/launch.ts";
import { shellTokens, unquoted } from "../model/shell.ts";
import { shellWord } from "../model/text.ts";
import { readIfPresent } from "../platform/durable.ts";
import { replaceFile } from "./disk.ts";

type Places = Pick<SetupContext, "kedgeHome" | "userHome">;

const scriptFile = (kedgeHome: string): string => join(kedgeHome, "kedge.sh");

/** A client may start Kedge without KEDGE_HOME, so any other home is passed as an argument. */
export const homeArguments = ({ kedgeHome, userHome }: Places): string[] =>
  kedgeHome === join(userHome, ".kedge") ? [] : ["--home", kedgeHome];

/** Windows has no shell that every client can use, so its entries name Node and Kedge themselves. */
export function launcherFor(target: Installation, places: Places, isWindows: boolean): Launcher {
  const args = homeArguments(places);
  if (isWindows) return { program: target.node, script: target.script, args, isWindows };
  return { program: "/bin/sh", script: args.length > 0 ? scriptFile(places.kedgeHome) : HOME_SCRIPT, args, target };
}

/** The file that an entry means by a path. */
export const fileOfEntry = (path: string, { userHome }: Places): string =>
  path === HOME_SCRIPT ? scriptFile(join(userHome, ".kedge")) : path;

/** Homebrew keeps a link to each formula's present version. An old one that it leaves may have lost its libraries. */
function throughHomebrewLink(path: string): string {
  const linked = path.replace(/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/");
  return existsSync(linked) ? linked : path;
}

/** A shell pattern for the same file under any version, as nvm, fnm, mise, asdf and Volta keep them side by side. */
const inAnyVersion = (path: string): string =>
  path
    .split(/\d{1,9}\.\d{1,9}\.\d{1,9}/)
    .map(shellWord)
    .join("*");

const START = /^kedge_start (.*) "\$@"$/gm;
const MOST_OTHERS = 3;

/** A home may be shared with a container, so the installations that cannot be seen from here stay in the script. */
function startsElsewhere(script: string): string[] {
  const isElsewhere = (words: string): boolean => !shellTokens(words).map(unquoted).every(existsSync);
  return [...script.matchAll(START)]
    .flatMap(([line, words = ""]) => (isElsewhere(words) ? line : []))
    .slice(0, MOST_OTHERS);
}

function scriptText(installation: Installation, before: string): string {
  const node = throughHomebrewLink(installation.node);
  const script = throughHomebrewLink(installation.script);
  const own = `kedge_start ${shellWord(node)} ${shellWord(script)} "$@"`;
  return `# Starts Kedge for your agent clients. \`kedge init\` writes this file, and replaces any edit.
kedge_start() { [ -x "$1" ] && [ -f "$2" ] && exec "$@"; }
${[...new Set([own, ...startsElsewhere(before)])].join("\n")}

# One of them has gone, as after an upgrade of Node. Take the newest beside it, or else PATH's.
kedge_node=${shellWord(node)}
kedge_script=${shellWord(script)}
kedge_fits() {
  # A relative path would be a program of the project's.
  case $1 in /*) ;; *) return 1 ;; esac
  case $("$1" --version 2>/dev/null </dev/null) in v20.1[2-9].* | v20.[2-9]?.* | v2[1-9].* | v[3-9]?.*) ;; *) return 1 ;; esac
}
if [ ! -x "$kedge_node" ]; then
  kedge_node=
  for kedge_file in ${inAnyVersion(node)}; do
    { [ -z "$kedge_node" ] || [ "$kedge_file" -nt "$kedge_node" ]; } && kedge_fits "$kedge_file" && kedge_node=$kedge_file
  done
  [ -z "$kedge_node" ] && kedge_file=$(command -v node) && kedge_fits "$kedge_file" && kedge_node=$kedge_file
fi
if [ ! -f "$kedge_script" ]; then
  kedge_script=
  for kedge_file in ${inAnyVersion(script)}; do
    { [ -z "$kedge_script" ] || [ "$kedge_file" -nt "$kedge_script" ]; } && [ -f "$kedge_file" ] && kedge_script=$kedge_file
  done
fi
if [ -n "$kedge_node" ]; then
  [ -n "$kedge_script" ] && exec "$kedge_node" "$kedge_script" "$@"
  kedge_file=$(command -v kedge)
  case $kedge_file in /*) PATH=\${kedge_node%/*}:$PATH exec "$kedge_file" "$@" ;; esac
fi
echo ${shellWord(CANNOT_START)} >&2
exit 1
`;
}

/** Points the script at the Node and Kedge that are running. */
export function writeStartScript({ kedgeHome, launcher: { target } }: SetupContext): void {
  if (!target) return;
  const before = readIfPresent(scriptFile(kedgeHome))?.toString() ?? "";
  const text = scriptText(target, before);
  if (text !== before) replaceFile(scriptFile(kedgeHome), text);
}
