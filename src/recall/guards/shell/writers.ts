// The programs that write, move or delete the files that their arguments name.
import { basename, join } from "node:path";
import { patchedFiles } from "../../../clients/shared/patch.ts";
import { byName, type Call } from "./call.ts";
import { type Options, parseOptions, type Syntax } from "./options.ts";
import { filesAmong } from "./outputs.ts";
import { diffedFiles } from "./patches.ts";
import { plain, UNKNOWN } from "./text.ts";

/** Each list is of options parted by spaces. */
interface Writer extends Syntax {
  /** It writes only with one of these options, and never with one of those. */
  needs?: string;
  idle?: string;
  note(options: Options, call: Call): void;
}

const pathsOf = ({ files, cwd }: Call, words: string[]): string[] =>
  words.flatMap((word) => files.expand(cwd, word)).flatMap((word) => files.locate(cwd, word) ?? []);

function write(call: Call, words: (string | undefined)[]): void {
  const named = words.flatMap((word) => (word && word !== "-" ? word : []));
  for (const word of filesAmong(call, named)) call.files.write(call.files.locate(call.cwd, word));
}

const writesOperands: Writer["note"] = ({ operands }, call) => write(call, operands);

/** The first operand is a script, unless one of these options gives it. BSD's `sed -i ''` has an empty one too. */
const writesAfterScript =
  (script: string): Writer["note"] =>
  ({ operands, has }, call) =>
    write(call, operands.filter(Boolean).slice(has(script) ? 0 : 1));

const writesValue = (names: string): Writer => ({ valued: names, note: ({ get }, call) => write(call, [get(names)]) });

const removes =
  (recursive?: string): Writer["note"] =>
  ({ operands, has }, call) => {
    for (const path of pathsOf(call, operands)) {
      if (!recursive || has(recursive)) call.files.remove(path);
      else call.files.replace(path);
    }
  };

const copies =
  (how: "copy" | "move" | "link" | "sync"): Writer["note"] =>
  ({ operands, get, has }, call) => {
    const { files, cwd } = call;
    const folder = how === "sync" ? undefined : get("-t --target-directory");
    const words = operands.flatMap((word) => files.expand(cwd, word));
    const last = folder ?? (words.length > 1 ? words.pop() : how === "link" ? "." : undefined);
    // A name with a colon is on another machine, unless it starts with a drive.
    const target = /^(?![a-z]:[\\/])[^/]*:/i.test(last ?? "") ? undefined : files.locate(cwd, last);
    const isExact = has("-T --no-target-directory") || (how === "link" && has("-n"));
    const isInto = !isExact && (folder || words.length > 1 || last?.endsWith("/") || files.isFolder(target));
    for (const word of words) {
      const source = files.locate(cwd, word);
      if (how === "move") files.remove(source);
      if (!target) continue;
      const isContents = word.endsWith("/.") || (how === "sync" && word.endsWith("/"));
      const copy = isInto && !isContents ? join(target, basename(word).replaceAll(UNKNOWN, "*")) : target;
      if (how === "copy") files.write(copy, files.reader(source));
      else files.replace(copy);
      if (how === "link") continue;
      if (isContents) files.replace(join(copy, "*"));
      for (const file of files.filesIn(source)) files.replace(join(copy, file));
      if (has("--delete")) files.remove(copy);
    }
  };

/** The call as it is after an option such as `-C`. */
const movedTo = (call: Call, folder: string | undefined): Call =>
  folder ? { ...call, cwd: call.files.locate(call.cwd, folder) } : call;

function patches(call: Call, sources: string[], strip: string | undefined, folder?: string): void {
  const named = sources.filter((word) => word !== "-");
  const diffs = named.length > 0 ? pathsOf(call, named).map((path) => call.files.reader(path)) : [call.stdin];
  const names = diffs.flatMap((diff) => diffedFiles(diff(), strip ? Number(strip) : undefined));
  write(movedTo(call, folder), names);
}

/** The names under which the addresses among some words are saved. */
const downloaded = (words: string[]): string[] =>
  words.filter((word) => word.includes("://")).map((address) => basename(plain(address).split("?")[0] ?? ""));

const AWK_REDIRECTION = /\bprintf?\b[^;}>]{0,200}>>? ?"([^"]{1,200})"/g;
const TARGETED = "-t -S --target-directory --suffix";

const GIT_WRITERS = byName<Writer>({
  rm: { idle: "--cached -n --dry-run", note: removes("-r") },
  mv: { idle: "-n --dry-run", note: copies("move") },
  restore: {
    valued: "-s --source",
    note: ({ operands, has }, call) => write(call, has("-S --staged") && !has("-W --worktree") ? [] : operands),
  },
  checkout: {
    idle: "-b -B --orphan",
    // Without `--`, a word may be a branch, so it counts only if such a file is there.
    note({ operands }, call) {
      const { args, files, cwd } = call;
      const dashes = args.indexOf("--");
      const exists = (word: string) => files.expand(cwd, word).some((one) => files.exists(files.locate(cwd, one)));
      // A folder's bare name, such as `docs`, is more likely a branch's.
      const isFile = (word: string) => exists(word) && (/[./]/.test(word) || !files.isFolder(files.locate(cwd, word)));
      write(call, dashes < 0 ? operands.filter(isFile) : args.slice(dashes + 1));
    },
  },
  "log show diff archive": writesValue("--output"),
  clean: { valued: "-e --exclude", idle: "-n --dry-run", note: writesOperands },
  "apply am": {
    valued: "-p --directory --exclude --include",
    idle: "--check --stat --numstat --summary --cached --abort --continue --skip",
    note: ({ operands, get }, call) => patches(call, operands, get("-p"), get("--directory")),
  },
});

const WRITERS: Map<string, Writer> = byName<Writer>({
  "tee sponge": {
    note({ operands }, call) {
      for (const path of pathsOf(call, operands)) call.files.write(path, call.stdin);
    },
  },
  touch: { valued: "-d -r -t --date --reference", note: writesOperands },
  "truncate shred": { valued: "-s -r -n --size --reference", note: writesOperands },
  "ed ex vi vim nvim nano": { valued: "-c -S -u -p --cmd", idle: "-R", note: writesOperands },
  "dos2unix unix2dos": { idle: "-i --info", note: writesOperands },
  "gzip gunzip bzip2 xz": { idle: "-c -k -l -t --stdout --keep", note: writesOperands },
  "sed gsed": {
    valued: "-e -f -l --expression --file",
    attached: "-i",
    needs: "-i --in-place",
    note: writesAfterScript("-e -f --expression --file"),
  },
  "perl ruby": { valued: "-e -E", attached: "-i -M -m -I -r -F", needs: "-i", note: writesAfterScript("-e -E") },
  "awk gawk": {
    valued: "-i -f -v -F",
    note(options, call) {
      if (options.get("-i") === "inplace") writesAfterScript("-f")(options, call);
      write(
        call,
        [...(options.operands[0] ?? "").matchAll(AWK_REDIRECTION)].map(([, file]) => file),
      );
    },
  },
  yq: { needs: "-i --inplace --in-place", note: writesAfterScript("--from-file") },
  sd: { valued: "-f -n", idle: "-p --preview", note: ({ operands }, call) => write(call, operands.slice(2)) },
  "prettier gofmt goimports gofumpt shfmt biome eslint ruff": {
    valued: "-c --config --ignore-path --ignore-pattern --exclude",
    needs: "-w --write --fix",
    note: writesOperands,
  },
  "clang-format": { needs: "-i", note: writesOperands },
  dd: { note: ({ operands }, call) => write(call, [operands.find((word) => word.startsWith("of="))?.slice(3)]) },
  "ssh-keygen": { ...writesValue("-f"), idle: "-y -l -e -F" },
  "sort iconv gpg base64 pandoc": writesValue("-o --output"),
  curl: {
    valued: "-o -d -H -X -u --output --output-dir",
    note: ({ operands, get, has }, call) =>
      write(movedTo(call, get("--output-dir")), has("-O --remote-name") ? downloaded(operands) : [get("-o --output")]),
  },
  wget: {
    valued: "-O -P --output-document --directory-prefix",
    note({ operands, get }, call) {
      const file = get("-O --output-document");
      write(file ? call : movedTo(call, get("-P --directory-prefix")), file ? [file] : downloaded(operands));
    },
  },
  rename: { idle: "-n", note: writesAfterScript("-e") },
  openssl: {
    note: (_, call) =>
      write(
        call,
        call.args.filter((_word, at) => /^-(?:key)?out$/.test(call.args[at - 1] ?? "")),
      ),
  },
  unzip: { ...writesValue("-d"), idle: "-l -p -t" },
  tar: {
    valued: "-C -f --directory --file",
    note({ get, has, operands: [letters = ""] }, call) {
      if (has("-x --extract") || /^[a-z]{0,5}x[a-z]{0,5}$/.test(letters)) write(call, [get("-C --directory")]);
      else if (has("-c --create")) write(call, [get("-f --file")]);
    },
  },
  rm: { note: removes("-r -R --recursive") },
  "unlink rimraf trash trash-put": { note: removes() },
  "cp install": { valued: `${TARGETED} -m -o -g`, note: copies("copy") },
  mv: { valued: TARGETED, note: copies("move") },
  ln: { valued: TARGETED, note: copies("link") },
  "rsync scp": { valued: "-e --exclude --include --filter", idle: "-n --dry-run", note: copies("sync") },
  "apply_patch applypatch": { note: (_, call) => write(call, patchedFiles(plain(call.args[0] ?? call.stdin()))) },
  patch: {
    valued: "-p -i -d -o -r -F -z --strip --input --directory --output",
    idle: "--dry-run",
    note({ operands: [file, diff], get }, call) {
      const moved = movedTo(call, get("-d --directory"));
      const target = get("-o --output") ?? file;
      if (target) write(moved, [target]);
      else patches(moved, [get("-i --input") ?? diff ?? "-"], get("-p --strip"));
    },
  },
  git: {
    valued: "-C -c --git-dir --work-tree",
    isOrdered: true,
    note: ({ operands: [verb = "", ...args], get }, call) =>
      apply(GIT_WRITERS.get(verb), { ...movedTo(call, get("-C --work-tree")), args }),
  },
});

function apply(writer: Writer | undefined, call: Call): void {
  if (!writer) return;
  const options = parseOptions(call.args, writer);
  const isIdle = options.has(writer.idle) || options.has("--help") || (writer.needs && !options.has(writer.needs));
  if (!isIdle) writer.note(options, call);
}

export const isWriter = (program: string): boolean => WRITERS.has(program);

export const noteWrites = (program: string, call: Call): void => apply(WRITERS.get(program), call);
