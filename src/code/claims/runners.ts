// The table of the programs that run a project's scripts: how a command names one, and where the program looks for it.
import type { Format } from "../manifests/formats.ts";
import type { Group } from "../manifests/manifest.ts";

/** One way to name one sort of thing. Lists of words are separated by spaces. */
export interface Runner {
  programs: string;
  /** The name follows one of these subcommands, */
  verbs?: string;
  /** or is the value of one of these options. With neither, it is the first argument, */
  options?: string;
  /** if it is none of these, */
  builtIn?: string;
  /** or only if it is one of these. */
  only?: string;
  /** Every argument is a name. */
  takesMany?: boolean;
  /** The part of an argument that is the name, as the first group. */
  part?: RegExp;

  /** Options that choose the folder, the package or the file, or that run in every package. */
  folderOptions?: string;
  packageOptions?: string;
  fileOptions?: string;
  everywhereOptions?: string;
  /** Other options that are followed by a value. */
  valueOptions?: string;

  /** What a message calls the thing. */
  noun: string;
  formats: Format[];
  /** Scripts, unless this says otherwise. */
  group?: Group;
  /** Whose manifests count: the folder's own, the nearest at or above it, all of those, or any in the project. */
  looks: "here" | "nearest" | "above" | "anywhere";
  /**
   * What else could answer to a name that the manifests do not define: nothing, a dependency or its program, what the
   * manifests' own code makes, or a folder of that name. Otherwise it is something outside the repository, such as a plugin or a user's settings.
   */
  otherwise?: "nothing" | "dependency" | "code" | "folder";
}

const NODE = { noun: "script", formats: ["package.json"], looks: "nearest" } satisfies Partial<Runner>;
const NODE_BUILT_IN =
  "add audit bin cache ci config create dedupe dlx exec help i info init install link list login logout ls outdated " +
  "pack patch publish rebuild remove rm run run-script uninstall unlink up update upgrade version why";
const NPM = {
  ...NODE,
  programs: "npm",
  folderOptions: "--prefix -C",
  packageOptions: "-w --workspace",
  everywhereOptions: "--workspaces -ws --if-present",
};
const PNPM = {
  ...NODE,
  programs: "pnpm",
  folderOptions: "-C --dir",
  packageOptions: "-F --filter",
  everywhereOptions: "-r --recursive -w --workspace-root --if-present",
};
const YARN = {
  ...NODE,
  programs: "yarn",
  folderOptions: "--cwd",
  packageOptions: "workspace",
  otherwise: "dependency",
} as const;
const BUN = {
  ...NODE,
  programs: "bun",
  folderOptions: "--cwd",
  packageOptions: "-F --filter",
  otherwise: "dependency",
} as const;
const MISE = {
  programs: "mise",
  folderOptions: "-C --cd",
  valueOptions: "-E --env -j --jobs",
  noun: "task",
  formats: ["mise.toml", "mise task"],
  looks: "above",
} satisfies Runner;
const ENTRY_POINT = {
  verbs: "run",
  valueOptions: "--with --python -p --group --extra --package --directory --project --env-file -m -C",
  noun: "entry point",
  formats: ["pyproject.toml", "setup.py"],
  group: "program",
  looks: "anywhere",
  otherwise: "dependency",
} satisfies Partial<Runner>;
const UV = { programs: "uv", formats: ["pyproject.toml"], looks: "anywhere" } satisfies Partial<Runner>;
const CARGO = {
  programs: "cargo",
  formats: ["Cargo.toml", "Cargo target"],
  looks: "anywhere",
} satisfies Partial<Runner>;
const GRADLE = {
  programs: "gradle gradlew gradlew.bat",
  takesMany: true,
  valueOptions: "--tests -p --project-dir --args",
  formats: ["Gradle script", "Gradle plugin"],
  looks: "anywhere",
  otherwise: "code",
} satisfies Partial<Runner>;
const MAVEN = { programs: "mvn mvnw mvnw.cmd mvnd", formats: ["pom.xml"], looks: "anywhere" } satisfies Partial<Runner>;
const COMPOSER = {
  programs: "composer",
  folderOptions: "-d --working-dir",
  noun: "script",
  formats: ["composer.json"],
  looks: "nearest",
} satisfies Runner;

/** The keys are stored in claims, as their `tool`. */
export const RUNNERS: Record<string, Runner> = {
  "npm run": { ...NPM, verbs: "run run-script", builtIn: "env", otherwise: "nothing" },
  npm: { ...NPM, only: "test start stop" },
  "pnpm run": { ...PNPM, verbs: "run run-script", otherwise: "nothing" },
  pnpm: { ...PNPM, builtIn: `${NODE_BUILT_IN} deploy env fetch import prune setup store`, otherwise: "dependency" },
  "yarn run": { ...YARN, verbs: "run" },
  yarn: { ...YARN, builtIn: `${NODE_BUILT_IN} global node npm plugin set workspaces` },
  "bun run": { ...BUN, verbs: "run" },
  bun: { ...BUN, builtIn: `${NODE_BUILT_IN} build pm repl test x` },
  "deno task": {
    ...NODE,
    programs: "deno",
    verbs: "task",
    folderOptions: "--cwd",
    noun: "task",
    formats: ["deno.json", "package.json"],
  },
  make: {
    programs: "make gmake",
    takesMany: true,
    folderOptions: "-C --directory",
    fileOptions: "-f --file",
    noun: "target",
    formats: ["Makefile"],
    looks: "here",
    otherwise: "nothing",
  },
  just: {
    programs: "just",
    fileOptions: "-f --justfile",
    valueOptions: "-d --working-directory",
    noun: "recipe",
    formats: ["justfile"],
    looks: "nearest",
    otherwise: "nothing",
  },
  task: {
    programs: "task",
    takesMany: true,
    folderOptions: "-d --dir",
    fileOptions: "-t --taskfile",
    noun: "task",
    formats: ["Taskfile"],
    looks: "nearest",
    otherwise: "nothing",
  },
  "mise run": { ...MISE, verbs: "run r", otherwise: "nothing" },
  mise: {
    ...MISE,
    builtIn:
      "activate cache config doctor en env exec fmt generate i install latest link lock ls outdated plugins prune r " +
      "run set settings shell sync tasks tool trust up upgrade use version watch where which x",
  },
  "uv run": { ...ENTRY_POINT, programs: "uv" },
  "poetry run": { ...ENTRY_POINT, programs: "poetry" },
  "uv --extra": { ...UV, options: "--extra", noun: "extra", group: "extra" },
  "uv --group": { ...UV, options: "--group", noun: "dependency group", group: "group" },
  tox: {
    programs: "tox",
    options: "-e",
    noun: "environment",
    formats: ["tox.ini"],
    looks: "nearest",
    otherwise: "code",
  },
  nox: {
    programs: "nox",
    options: "-s --session",
    noun: "session",
    formats: ["noxfile.py"],
    looks: "here",
    otherwise: "code",
  },
  poe: {
    programs: "poe",
    folderOptions: "-C",
    noun: "poe task",
    formats: ["pyproject.toml", "poe_tasks.toml"],
    looks: "nearest",
  },
  "cargo -p": { ...CARGO, options: "-p --package", noun: "package", group: "package", otherwise: "dependency" },
  "cargo --bin": { ...CARGO, options: "--bin", noun: "binary", group: "program" },
  "cargo --example": { ...CARGO, options: "--example", noun: "example", group: "example" },
  "cargo --features": {
    ...CARGO,
    options: "-F --features",
    packageOptions: "-p --package",
    noun: "feature",
    group: "feature",
  },
  cargo: {
    programs: "cargo",
    builtIn: "add bench build check clean clippy doc fix fmt init install new publish remove run test tree update",
    noun: "alias",
    formats: [".cargo/config.toml"],
    looks: "above",
  },
  "go tool": {
    programs: "go",
    verbs: "tool",
    builtIn: "asm cgo compile covdata cover dist link nm objdump pprof test2json trace vet",
    folderOptions: "-C",
    noun: "tool",
    formats: ["go.mod"],
    looks: "nearest",
  },
  gradle: {
    ...GRADLE,
    part: /(?:^|:)([^:]+)$/,
    builtIn: "assemble build check clean dependencies help jar javadoc publish run tasks test wrapper",
    noun: "task",
  },
  "gradle project": { ...GRADLE, part: /^:?(.+):/, noun: "project", group: "module", otherwise: "folder" },
  "mvn -pl": {
    ...MAVEN,
    options: "-pl --projects",
    part: /^:?([^:/]+)$/,
    noun: "module",
    group: "package",
    otherwise: "folder",
  },
  "mvn -P": { ...MAVEN, options: "-P --activate-profiles", noun: "profile", group: "profile" },
  "composer run": { ...COMPOSER, verbs: "run run-script", otherwise: "nothing" },
  composer: { ...COMPOSER, builtIn: `${NODE_BUILT_IN} create-project dump-autoload global require show validate` },
  rake: {
    programs: "rake rails",
    takesMany: true,
    part: /^([^[]+)/,
    builtIn: "build c console g generate install new release routes runner s server",
    folderOptions: "-C",
    noun: "task",
    formats: ["Rakefile"],
    looks: "anywhere",
    otherwise: "code",
  },
  dotnet: {
    programs: "dotnet",
    builtIn: "add build clean format list new nuget pack publish remove restore run sln test tool watch workload",
    noun: "tool",
    formats: ["dotnet-tools.json"],
    looks: "above",
  },
  "dotnet --launch-profile": {
    programs: "dotnet",
    options: "-lp --launch-profile",
    noun: "launch profile",
    formats: ["launchSettings.json"],
    group: "profile",
    looks: "anywhere",
  },
};

/** A claim without a tool is of a program that the project itself installs. */
export const OWN_PROGRAM: Runner = {
  programs: "",
  noun: "entry point",
  formats: ["package.json", "pyproject.toml", "setup.py", "Cargo.toml", "Cargo target", "composer.json"],
  group: "program",
  looks: "anywhere",
  otherwise: "dependency",
};

export const isAmong = (word: string, list: string | undefined): boolean => list?.split(" ").includes(word) ?? false;
