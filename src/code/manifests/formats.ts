// The table of the files that are read as manifests.
import { dotnetTools, globalJson, launchSettings, msbuild } from "./dotnet.ts";
import { goMod } from "./go.ts";
import { denoJson, packageJson, pnpmWorkspace } from "./javascript.ts";
import { gradleCatalog, gradleScript, gradleWrapper, pomXml } from "./jvm.ts";
import { makefile } from "./makefile.ts";
import type { Reader } from "./manifest.ts";
import { composerJson, mixExs, packageSwift, pubspec } from "./other-languages.ts";
import { noxfile, pipfile, poeTasksToml, pyproject, requirementsTxt, setupPy, toxIni } from "./python.ts";
import { gemfile, rakefile } from "./ruby.ts";
import { cargoConfig, cargoTarget, cargoToml, rustToolchain } from "./rust.ts";
import { justfile, miseTask, miseToml, taskfile } from "./task-runners.ts";
import { mcpJson, preCommit, toolVersions, versionFile } from "./tools.ts";

/** Each has a pattern of its files' paths from the folder that they configure, and its reader. */
export const FORMATS = {
  "package.json": [/package\.json/, packageJson],
  "pnpm-workspace.yaml": [/pnpm-workspace\.yaml/, pnpmWorkspace],
  "deno.json": [/deno\.jsonc?/, denoJson],
  "pyproject.toml": [/pyproject\.toml/, pyproject],
  "poe_tasks.toml": [/poe_tasks\.toml/, poeTasksToml],
  Pipfile: [/Pipfile/, pipfile],
  "requirements.txt": [/(?<![^/])(?:\w+[_-])?requirements(?:[\w-]{0,40}|\/[\w-]+)\.(?:txt|in)/, requirementsTxt],
  "setup.py": [/setup\.(?:py|cfg)/, setupPy],
  "tox.ini": [/tox\.ini/, toxIni],
  "noxfile.py": [/noxfile\.py/, noxfile],
  "Cargo.toml": [/Cargo\.toml/, cargoToml],
  "Cargo target": [/(?:src\/bin|examples)\/[\w-]+(?:\/main)?\.rs/, cargoTarget],
  ".cargo/config.toml": [/\.cargo\/config(?:\.toml)?/, cargoConfig],
  "rust-toolchain.toml": [/rust-toolchain(?:\.toml)?/, rustToolchain],
  "go.mod": [/go\.(?:mod|work)/, goMod],
  "pom.xml": [/pom\.xml/, pomXml],
  "Gradle script": [/(?<![^/])[^/]+\.gradle(?:\.kts)?/, gradleScript],
  "Gradle plugin": [/(?:buildSrc|build-logic)\/.{1,200}\.(?:kt|groovy|java)/, gradleScript],
  "libs.versions.toml": [/gradle\/[^/]+\.versions\.toml/, gradleCatalog],
  "gradle-wrapper.properties": [/gradle\/wrapper\/gradle-wrapper\.properties/, gradleWrapper],
  "MSBuild project": [/(?<![^/])[^/]+\.(?:(?:cs|fs|vb)proj|props)|Directory\.Build\.targets/, msbuild],
  "global.json": [/global\.json/, globalJson],
  "dotnet-tools.json": [/(?:\.config\/)?dotnet-tools\.json/, dotnetTools],
  "launchSettings.json": [/Properties\/launchSettings\.json/, launchSettings],
  Gemfile: [/Gemfile|(?<![^/])[^/]+\.gemspec/, gemfile],
  Rakefile: [/[Rr]akefile(?:\.rb)?|(?:(?:lib\/tasks|rakelib|tasks)\/(?:[^/]+\/){0,3})?(?<![^/])[^/]+\.rake/, rakefile],
  "composer.json": [/composer\.json/, composerJson],
  "Package.swift": [/Package\.swift/, packageSwift],
  "mix.exs": [/mix\.exs/, mixExs],
  "pubspec.yaml": [/pubspec\.yaml/, pubspec],
  Makefile: [/(?:GNUm|M|m)akefile/, makefile],
  justfile: [/\.?[Jj]ustfile/, justfile],
  Taskfile: [/[Tt]askfile(?:\.dist)?\.ya?ml/, taskfile],
  "mise.toml": [/(?:\.config\/|\.)?mise(?:\/config|\/conf\.d\/[\w-]+)?(?:\.\w+)?\.toml/, miseToml],
  "mise task": [/(?:\.config\/|\.)?mise[/-]tasks\/.{1,200}/, miseTask],
  ".tool-versions": [/\.tool-versions/, toolVersions],
  "version file": [/\.nvmrc|\.(?:node|bun|python|ruby|java|go|swift|php|terraform)-version/, versionFile],
  ".pre-commit-config.yaml": [/\.pre-commit-config\.ya?ml/, preCommit],
  ".mcp.json": [/\.mcp\.json/, mcpJson],
  // Only searched, for a tool that nothing but CI installs.
  workflow: [/\.github\/workflows\/[^/]+\.ya?ml/, () => ({})],
} satisfies Record<string, [RegExp, Reader]>;

export type Format = keyof typeof FORMATS;

let anyFormat: RegExp | undefined;

/** The format of a path that is a manifest's, and the folder that it configures. */
export function manifestAt(path: string): { format: Format; folder: string } | undefined {
  anyFormat ??= new RegExp(
    `(?:^|/)(?:${Object.values(FORMATS)
      .map(([{ source }]) => `(${source})`)
      .join("|")})$`,
  );
  const match = anyFormat.exec(path);
  const format = match && (Object.keys(FORMATS) as Format[])[match.slice(1).findIndex(Boolean)];
  return format ? { format, folder: path.slice(0, match.index) } : undefined;
}
