import { LIMITS } from "./limits.ts";

/**
 * Ask before parsing. The parser builds values by recursion, and near the end of the stack V8 may abort the process
 * instead of throwing. This first pass of it keeps a stack of its own.
 */
export function isNestedTooDeep(yaml: typeof import("yaml"), text: string): boolean {
  const parser = new yaml.Parser();
  for (const lexeme of new yaml.Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > LIMITS.yamlDepth) return true;
  }
  return false;
}
