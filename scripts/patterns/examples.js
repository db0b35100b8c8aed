// Values for the local variables from which a file builds regular expressions. Each entry is code that is run in that
// file's scope, and gives a list. A variable that is left out keeps the value of its own `const`.
export const EXAMPLES = {
  "api/published/check.ts": `[{ words: "npm run e2e" }]`,
  "api/published/local-paths.ts": `[{ top: "/srv/shop", folder: "/srv/shop", rest: ENDS }]`,
  "clients/opencode/log-database.ts": `[{ name: "type" }, { name: "tool" }]`,
  "clients/shared/session-log/collector.ts": `[{ name: "system-reminder" }]`,
  "code/claims/flag.ts": `[{ claim: { name: "dry-run" } }]`,
  "code/claims/name.ts": `["Store", "maxAge", "MAX_AGE", "max_age", "a.b"].flatMap((name) => [{ name, value: "" }, { name, value: "()" }])`,
  "code/claims/setting.ts": `[{ name: "MAX_AGE", value: "1.5" }, { name: "max-age", value: "true" }]`,
  "code/claims/symbol.ts": `[{ name: "Store", quoted: ["one", "two"] }]`,
  "code/fresh/find-unchanged.ts": `[{ code: "  def", lineStart: 0, from: 5 }]`,
  "code/git/words.ts": `[{ words: ["one", "one-two"] }]`,
  "code/published/past-symbols.ts": `[{ name: "total", declarers: new Map([["one", []], ["one-two", []]]) }]`,
  "code/syntax/guess.ts": `[
    ...Object.entries(LANGUAGES).map(([language, { comments }]) => ({ language, comments })),
    ...PLAIN_COMMENTS.map(([, comments]) => ({ comments })),
  ].flatMap((example) => [{ language: undefined, ...example }, { ...example, comments: undefined }])`,
  "code/tree/listed-work-tree.ts": `[{ words: ["one", "one-two"] }]`,
  "code/workspace.ts": `[{ from: "src/a.ts" }]`,
  "model/sentences.ts": `[{ stops: [ANY_STOP, STOP, BEFORE_PARAGRAPH_OR_ITEM, "\\n", SEMICOLON] }]`,
  "store/memories/claims.ts": `[{ words: "npm run build --watch" }]`,
  "transfer/import/formats/markdown.ts": `[{ name: "status" }]`,
};
