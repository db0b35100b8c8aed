// Reads the files of just, Task and mise.
import { type Include, type Reader, UNKNOWN } from "./manifest.ts";
import { at, captures, entriesAt, reader, stringAt, stringsAt, toml, versionsOf, yaml } from "./parse.ts";

/** A recipe's line has a colon that is no assignment's. */
const JUST_RECIPE = /(?<![^\n])@?([a-z_][\w-]*)(?: (?:"[^"\n]*"|'[^'\n]*'|[^:"'\n])*)?:(?!=)/gi;

export const justfile: Reader = ({ text, has }) => {
  const modules = [...text.matchAll(/^mod(\?)? +([\w-]+)(?: +["']([^"'\n]+))?/gm)].map(([, mark, name = "", path]) => ({
    name,
    path: path ?? [`${name}.just`, `${name}/mod.just`].find(has) ?? name,
    prefix: `${name}::`,
    isOptional: mark !== undefined,
  }));
  const imports = [...text.matchAll(/^import(\?)? +["']([^"'\n]+)/gm)];
  return {
    script: [
      ...captures(text, JUST_RECIPE),
      ...captures(text, /^alias +([\w-]+)/gm),
      ...modules.map(({ name }) => name),
      ...(/^set +fallback(?! *:= *false)/m.test(text) ? [UNKNOWN] : []),
    ],
    includes: [...modules, ...imports.map(([, mark, path = ""]) => ({ path, isOptional: mark !== undefined }))],
  };
};

export const taskfile = reader(yaml, (data) => ({
  script: entriesAt(data, "tasks").flatMap(([name, task]) => [name, ...stringsAt(task, "aliases")]),
  includes: entriesAt(data, "includes").flatMap(([namespace, it]): Include[] => {
    const path = stringAt(it) ?? stringAt(it, "taskfile") ?? UNKNOWN;
    const names = at(it, "flatten") === "true" ? [] : [namespace, ...stringsAt(it, "aliases")];
    const prefixes = names.length > 0 ? names.map((name) => `${name}:`) : [""];
    return prefixes.map((prefix) => ({ path, prefix, isOptional: at(it, "optional") === "true" }));
  }),
}));

export const miseToml = reader(toml, (data) => ({
  script: [
    ...entriesAt(data, "tasks").flatMap(([name, task]) => [name, ...stringsAt(task, "alias")]),
    ...(at(data, "task_config", "includes") ? [UNKNOWN] : []),
  ],
  requires: entriesAt(data, "tools").flatMap(([tool, it]) =>
    versionsOf(tool.replace(/^\w+:/, ""), [...stringsAt(it), ...stringsAt(it, "version")], true),
  ),
}));

/** A script in a folder of tasks is named by its path, with or without its extension. */
export const miseTask: Reader = ({ name, text }) => {
  const task = name.replace(/^.*?tasks\//, "").replaceAll("/", ":");
  const aliases = captures(text, /^(?:#|\/\/) ?\[?mise\]? +alias(?:es)? ?=(.*)/gim);
  return {
    script: [task, task.replace(/\.\w+$/, "").replace(/:_default$/, ""), ...captures(aliases.join(), /([\w:-]+)/g)],
  };
};
