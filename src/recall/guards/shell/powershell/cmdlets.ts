// The cmdlets that change files, run commands or give paths. One that does a Unix program's work runs as that program,
// so that a guard on `rm -rf` holds for `Remove-Item -Recurse -Force`, and one table says what each writes.
import { basename, dirname } from "node:path/posix";
import { globMatcher } from "../../../../code/glob.ts";
import { withSlashes } from "../../../../model/shell.ts";
import { byName } from "../call.ts";
import type { Files } from "../files.ts";
import { plain, UNKNOWN, WILD } from "../text.ts";
import type { Bound, Signature } from "./parameters.ts";
import { memberOf, NO_VALUE, someOf, streamOf, type Value } from "./values.ts";

/** What a cmdlet can do to the shell that runs it. */
export interface Session {
  cwd: string | undefined;
  folders: (string | undefined)[];
  run(words: string[], input?: Value, cwd?: string): Value;
  read(text: string): Value;
}

/** `input` is what a pipe brings. `cwd` is the session's at the call, since the output may be worked out later. */
type Use = Bound & { input: Value | undefined; files: Files; cwd: string | undefined; session: Session };

interface Cmdlet extends Signature {
  act?(use: Use): void;
  /** Its output, if that can be told. */
  gives?(use: Use): string[];
}

const PATHS = "path literalpath filter include exclude";
const CONTENT = `${PATHS} value encoding stream`;

/** A drive with a longer name holds variables or the registry. */
const OTHER_DRIVE = /^\w{2,20}:/;

const wild = (path: string): string => path.replace(/[*?]/g, `${WILD}$&`);
const pathIn = ({ get }: Use, names: string): string | undefined => get(names)?.().map(withSlashes)[0];
const flags = (use: Use): string[] => [...(use.has("recurse") ? ["-r"] : []), ...(use.has("force") ? ["-f"] : [])];
const located = ({ files, cwd }: Use, word: string): string => withSlashes(files.locate(cwd, word) ?? UNKNOWN);

/** The paths that it is given, with their wildcards marked. */
function pathsOf(use: Use, piped: Value = use.input ?? NO_VALUE): string[] {
  const named = use.get("path filepath")?.().map(withSlashes).map(wild);
  return named ?? (use.get("literalpath") ?? piped)().map(withSlashes);
}

const expanded = ({ files, cwd }: Use, words: string[]): string[] => words.flatMap((word) => files.expand(cwd, word));

function fitsFilters({ get }: Use): (path: string) => boolean {
  const [filter, include, exclude] = ["filter", "include", "exclude"].map((name) => {
    const globs = get(name)?.().map((glob) => globMatcher(glob.toLowerCase(), { braces: false }));
    return globs && ((path: string) => globs.some((fits) => fits(basename(path).toLowerCase())));
  });
  return (path) => filter?.(path) !== false && include?.(path) !== false && !exclude?.(path);
}

function childItems(use: Use): string[] {
  const { files, cwd } = use;
  const isDeep = use.has("recurse") || use.has("depth");
  const found = pathsOf(use, use.input ?? (() => ["."])).flatMap((word) => {
    // With -Recurse, a wildcard in the last name is looked for at every level.
    const isSearch = isDeep && basename(word).includes(WILD);
    const fits = globMatcher(isSearch ? plain(basename(word)).toLowerCase() : "*", { braces: false });
    return files.expand(cwd, isSearch ? dirname(word) : word).flatMap((one) => {
      const start = located(use, one);
      const isFolder = !start.includes(UNKNOWN) && files.isFolder(start);
      if (!isFolder || (!isDeep && word.includes(WILD))) return { path: start, isFolder };
      const entries = isDeep ? files.below(start) : files.list(start);
      return entries.flatMap(({ path, isFolder }) =>
        isSearch && !fits(basename(path).toLowerCase()) ? [] : { path: `${start}/${path}`, isFolder },
      );
    });
  });
  const fits = fitsFilters(use);
  return found.flatMap(({ path, isFolder }) => (fits(path) && !use.has(isFolder ? "file" : "directory") ? path : []));
}

/** The paths that are left once -Filter, -Include and -Exclude have chosen. */
function chosen(use: Use): string[] {
  if (!use.get("filter include exclude")) return pathsOf(use);
  return use.has("recurse") ? childItems(use) : expanded(use, pathsOf(use)).filter(fitsFilters(use));
}

function write(use: Use, paths: string[], adds = use.has("append")): void {
  const { files, cwd } = use;
  const content = streamOf(use.get("value inputobject") ?? use.input ?? NO_VALUE);
  const words = expanded(use, paths).filter((word) => !OTHER_DRIVE.test(word));
  for (const path of words.map((word) => files.locate(cwd, word))) {
    const before = files.reader(path);
    files.write(path, adds ? () => before().replace(UNKNOWN, "") + content() : content);
  }
}

const writes = (positional: string, valued: string): Cmdlet => ({
  positional,
  valued,
  switches: "append force",
  act: (use) => write(use, pathsOf(use, use.get("value") ? use.input : NO_VALUE)),
});

const transfers = (program: string): Cmdlet => ({
  positional: "path destination",
  valued: `${PATHS} destination`,
  switches: "recurse force container",
  act(use) {
    const sources = chosen(use);
    if (sources.length > 0) use.session.run([program, ...flags(use), ...sources, pathIn(use, "destination") ?? "."]);
  },
});

function changeFolder(use: Use): void {
  const [word] = expanded(use, pathsOf(use));
  if (word !== undefined) use.session.cwd = use.files.locate(use.cwd, word);
}

const LOCATION = { positional: "path", valued: "path literalpath stackname" };

export const CMDLETS: Map<string, Cmdlet> = byName<Cmdlet>({
  "set-content clear-content": writes("path value", CONTENT),
  "add-content": { ...writes("path value", CONTENT), act: (use) => write(use, pathsOf(use, NO_VALUE), true) },
  "out-file": writes("path encoding", "filepath path literalpath encoding width inputobject"),
  "export-csv export-clixml start-transcript": writes("path", "path literalpath encoding delimiter inputobject"),
  "tee-object": {
    ...writes("path", "filepath path literalpath encoding variable inputobject"),
    gives: ({ input }) => input?.() ?? [],
  },
  "new-item": {
    positional: "path",
    valued: "path name itemtype type value target",
    switches: "force",
    act(use) {
      const name = pathIn(use, "name");
      const paths = pathsOf(use, () => (name ? ["."] : [])).map((path) => (name ? `${path}/${name}` : path));
      if (/^d/i.test(pathIn(use, "itemtype type") ?? "")) use.session.run(["mkdir", ...paths]);
      else write(use, paths);
    },
  },
  "remove-item": {
    positional: "path",
    valued: PATHS,
    switches: "recurse force",
    act(use) {
      const paths = chosen(use);
      if (!OTHER_DRIVE.test(paths[0] ?? "")) use.session.run(["rm", ...flags(use), ...paths]);
    },
  },
  "copy-item": transfers("cp"),
  "move-item": transfers("mv"),
  "rename-item": {
    positional: "path newname",
    valued: "path literalpath newname",
    switches: "force",
    act(use) {
      const name = basename(pathIn(use, "newname") ?? UNKNOWN);
      for (const path of expanded(use, pathsOf(use))) use.session.run(["mv", "-T", path, `${dirname(path)}/${name}`]);
    },
  },
  "expand-archive compress-archive": {
    positional: "path destinationpath",
    valued: "path literalpath destinationpath compressionlevel",
    act: (use) => use.session.run(["unzip", "-d", pathIn(use, "destinationpath") ?? UNKNOWN]),
  },
  "invoke-webrequest invoke-restmethod": {
    positional: "uri",
    valued: "uri outfile method headers body contenttype timeoutsec infile useragent",
    switches: "usebasicparsing",
    act(use) {
      const file = pathIn(use, "outfile");
      use.session.run(["curl", ...(use.get("uri")?.() ?? []), ...(file ? ["-o", file] : [])]);
    },
  },
  "start-process": {
    positional: "filepath argumentlist",
    valued: "filepath argumentlist args workingdirectory redirectstandardoutput redirectstandarderror verb windowstyle",
    switches: "wait nonewwindow",
    act(use) {
      // The arguments are joined, and the program parts them again.
      const line = use.get("argumentlist args")?.().join(" ") ?? "";
      const args = line.match(/(?:"[^"]*"?|[^\s"])+/g)?.map((word) => word.replaceAll('"', "")) ?? [];
      const folder = located(use, pathIn(use, "workingdirectory") ?? ".");
      use.session.run([pathIn(use, "filepath") ?? UNKNOWN, ...args], undefined, folder);
      for (const name of ["redirectstandardoutput", "redirectstandarderror"]) write(use, [pathIn(use, name) ?? ""]);
    },
  },
  "invoke-expression invoke-command start-job": {
    positional: "command",
    valued: "command scriptblock argumentlist name",
    act: ({ get, input, session }) => session.read((get("command scriptblock") ?? input ?? NO_VALUE)().join("\n")),
  },
  "set-location": { ...LOCATION, act: changeFolder },
  "push-location": {
    ...LOCATION,
    act(use) {
      use.session.folders.push(use.cwd);
      changeFolder(use);
    },
  },
  "pop-location": {
    act({ session }) {
      if (session.folders.length > 0) session.cwd = session.folders.pop();
    },
  },
  "get-location": { gives: (use) => [located(use, ".")] },
  "get-childitem": {
    positional: "path filter",
    valued: `${PATHS} depth attributes`,
    switches: "recurse force file directory name",
    gives: childItems,
  },
  "get-item resolve-path convert-path": {
    positional: "path",
    valued: PATHS,
    gives: (use) => expanded(use, pathsOf(use)).map((word) => located(use, word)),
  },
  "get-content": {
    positional: "path",
    valued: `${PATHS} encoding totalcount tail head first last`,
    switches: "raw",
    gives(use) {
      const texts = expanded(use, pathsOf(use)).map((word) => use.files.reader(located(use, word))());
      return use.has("raw") ? texts : texts.flatMap((text) => text.trimEnd().split(/\r?\n/));
    },
  },
  "get-command": { positional: "name", valued: "name", gives: ({ get }) => get("name")?.() ?? [] },
  "join-path": {
    positional: "path childpath...",
    valued: "path childpath",
    gives: (use) => pathsOf(use).map((path) => [plain(path), ...(use.get("childpath")?.() ?? [])].join("/")),
  },
  "split-path": {
    positional: "path",
    valued: "path literalpath",
    switches: "leaf parent",
    gives: (use) => pathsOf(use).map((path) => memberOf(path, use.has("leaf") ? "name" : "directory")),
  },
  "write-output": {
    positional: "inputobject...",
    valued: "inputobject",
    gives: ({ get, input }) => (get("inputobject") ?? input ?? NO_VALUE)(),
  },
  "sort-object out-string": { positional: "property...", gives: ({ input }) => input?.() ?? [] },
  "select-object": {
    positional: "property",
    valued: "property expandproperty first last skip",
    gives({ get, input = NO_VALUE }) {
      const name = get("expandproperty")?.()[0]?.toLowerCase() ?? "path";
      const items = get("first last skip") && input().length > 1 ? someOf(input()) : input();
      return items.map((item) => memberOf(item, name));
    },
  },
});

/** Static methods of .NET, each as the program that does the same to its first arguments. */
export const METHODS: [name: RegExp, program: string[], paths: number][] = [
  [/^io\.file::(?:write|append|create|openwrite)|^io\.streamwriter::new$/, ["tee"], 1],
  [/^io\.file::delete$/, ["rm"], 1],
  [/^io\.directory::delete$/, ["rm", "-r"], 1],
  [/^io\.file::copy$/, ["cp"], 2],
  [/^io\.(?:file|directory)::move$/, ["mv"], 2],
];
