import { posix } from "node:path";

/** What a package says of itself. */
interface Manifest {
  name: string | undefined;
  description: string | undefined;
  main: string | undefined;
  commands: [name: string, target: string][];
}

const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

function fromJson(text: string): Manifest | undefined {
  let fields: Record<string, unknown>;
  try {
    fields = { ...JSON.parse(text) };
  } catch {
    return undefined;
  }
  const { name, description, main, bin } = fields;
  const commands = typeof bin === "string" ? { [posix.basename(textOf(name) ?? bin)]: bin } : { ...(bin as object) };
  return {
    name: textOf(name),
    description: textOf(description),
    main: textOf(main),
    commands: Object.entries(commands).filter((entry): entry is [string, string] => typeof entry[1] === "string"),
  };
}

function fromToml(text: string): Manifest {
  const tables = (header: RegExp): Map<string, string>[] =>
    text
      .split(/^(?=\[)/m)
      .filter((table) => header.test(table))
      .map(
        (table) =>
          new Map(
            [...table.matchAll(/^"?([\w.-]+)"? *= *["'](.+)["']/gm)].map(([, key = "", value = ""]) => [key, value]),
          ),
      );
  const [own] = tables(/^\[(?:project|package|tool\.poetry)\]/);
  const scripts = tables(/^\[(?:project|tool\.poetry)\.scripts\]/).flatMap((table) => [...table]);
  const binaries = tables(/^\[\[bin\]\]/).map((bin): [string, string] => [
    bin.get("name") ?? "",
    bin.get("path") ?? "src",
  ]);
  return {
    name: own?.get("name"),
    description: own?.get("description"),
    main: undefined,
    commands: [...scripts, ...binaries],
  };
}

export const isManifest = (path: string): boolean =>
  /(?:^|\/)(?:(?:package|composer)\.json|(?:pyproject|Cargo)\.toml)$/.test(path);

export function readManifest(path: string, text: string): Manifest | undefined {
  return path.endsWith(".json") ? fromJson(text) : fromToml(text);
}
