const KIB = 1024;
const MIB = 1024 * KIB;

/** Every limit on what Kedge accepts or says. docs/limits.md explains each. */
export const LIMITS = {
  bodyBytes: 64 * KIB,
  titleChars: 300,
  keyChars: 256,
  sessionChars: 256,
  reasonChars: 500,
  tags: 32,
  tagChars: 100,
  anchors: 32,
  anchorChars: 1024,
  batchOperations: 10_000,
  fileBytes: MIB,
  pathChars: 200,
  rowBytes: 16 * MIB,
  queryChars: 64 * KIB,
  hits: 1000,
  importLineBytes: MIB,
  hookInputBytes: 16 * MIB,
  briefingTokens: 1000,
  promptChars: 4000,
  promptMatches: 3,
  promptTokens: 600,
  digestHits: 2,
  mcpHits: 20,
  mcpReplyChars: 9000,
  lockWaitMs: 30_000,
  refreshMs: 60_000,
} as const;
