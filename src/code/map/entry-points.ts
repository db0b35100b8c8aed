import { rulesOf } from "../languages/parse-rules.ts";
import type { Outline } from "../syntax/outline.ts";

const SHEBANG = /^#!\s*\//m;
const CALLED_ROUTE =
  /(?:\b(\w+)\.|^[ \t]*|[@[])(?:Map|Http)?(get|post|put|patch|delete|all|route|handle|handlefunc|request)(?:Mapping)?[( ]\s*(?:(?:value|path) ?= ?)?["'`]((?:[A-Z]+ )?\/[^"'`\s]{0,100})["'`]/gim;
const STATIC_ROUTE = /\bRoute::(get|post|put|patch|delete)\(\s*["']([^"'\s]{1,100})["']/g;
const HTTP_CLIENT = /^(?:axios|requests?|client|https?|httpx|session|fetch|cy|ky|got|cache|map)$|Client$/;
const COMMAND = /(?:\.(?:command|add_parser)\(\s*|\bcobra\.Command\{\s*Use:\s*)["'`]([a-z][\w:-]*)/g;
const DECORATED_COMMAND = /^@\w+\.(?:command|group)\(\)\n(?:@.*\n){0,100}def (\w+)/gm;

function routesIn(code: string): string[] {
  const called = [...code.matchAll(CALLED_ROUTE)].flatMap(([, receiver = "", verb = "", path = ""]) => {
    if (/^handle/i.test(verb)) return [path];
    if (HTTP_CLIENT.test(receiver)) return [];
    return [/^(?:route|request|all)$/i.test(verb) ? path : `${verb.toUpperCase()} ${path}`];
  });
  return [...called, ...[...code.matchAll(STATIC_ROUTE)].map(([, verb = "", path]) => `${verb.toUpperCase()} ${path}`)];
}

/** Examples in comments are not routes. */
function withoutComments(text: string, { comments }: Outline): string {
  const ends = [0, ...comments.map(([, end]) => end)];
  return ends.map((from, index) => text.slice(from, comments[index]?.[0])).join("");
}

interface EntryPoints {
  isProgram: boolean;
  routes: string[];
  commands: string[];
}

export function entryPointsOf(path: string, text: string, outline: Outline): EntryPoints {
  const code = withoutComments(text, outline);
  const hasMain = outline.definitions.some(
    ({ name, kind, local }) => /^[mM]ain$/.test(name) && kind === "function" && !local,
  );
  return {
    isProgram: hasMain || SHEBANG.test(text) || !!rulesOf(path)?.isProgram?.(path, text),
    routes: routesIn(code),
    commands: [...code.matchAll(COMMAND), ...code.matchAll(DECORATED_COMMAND)].map(([, name = ""]) => name),
  };
}
