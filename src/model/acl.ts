// The schema of STORE.yaml, and the matching of an actor against its entries.
import * as z from "zod/mini";
import { LIMITS } from "./limits.ts";

/** Hooks load this, so the schema uses zod's small build, and is built only when there is a file to check. */
function buildSchemas() {
  const mode = z.enum(["read", "read-write", "deny"]);
  const entry = z.strictObject({ actor: z.string().check(z.minLength(1), z.maxLength(LIMITS.aclActorChars)), mode });
  const idRule = 'must be a lower-case letter, then up to 63 lower-case letters, digits, "_" or "-"';
  const acl = z.strictObject({
    store_id: z.string().check(z.regex(/^[a-z][a-z0-9_-]{0,63}$/, idRule)),
    default_mode: z.optional(mode),
    acl: z.array(entry),
  });
  return { mode, entry, acl };
}

type AclSchemas = ReturnType<typeof buildSchemas>;

/** What a STORE.yaml holds. */
export type Acl = z.infer<AclSchemas["acl"]>;
export type AclMode = z.infer<AclSchemas["mode"]>;

let schemas: AclSchemas | undefined;

export function aclSchemas(): AclSchemas {
  schemas ??= buildSchemas();
  return schemas;
}

/** A `[set]`, whose first member may be `]`, or any one character. */
const GLOB_PIECE = /\[(?:!|(?!!)).[^\]]{0,1000}\]|./gsu;

function fits(piece: string, char: string): boolean {
  if (piece === "?" || piece === char) return true;
  if (!piece.startsWith("[") || piece === "[") return false;
  const isNegated = piece.startsWith("[!");
  const ranges = [...piece.slice(isNegated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return ranges.some(([, first = "", last = first]) => first <= char && char <= last) !== isNegated;
}

/** Matches as Python's `fnmatchcase`, which other BRAIN tools use. It never backtracks, so no glob can run away. */
function matchesGlob(glob: string, name: string): boolean {
  const chars = [...name];
  // Whether the pieces so far can match the name's first 0, 1, 2… characters.
  let reached = [true, ...chars.map(() => false)];
  for (const piece of glob.match(GLOB_PIECE) ?? []) {
    const shortest = reached.indexOf(true);
    if (shortest < 0) return false;
    reached =
      piece === "*"
        ? reached.map((_, length) => length >= shortest)
        : [false, ...chars.map((char, index) => reached[index] === true && fits(piece, char))];
  }
  return reached[chars.length] === true;
}

/** The first entry that matches the actor decides. `entry` counts from 1, and is absent when the default decided. */
export function modeOf({ acl, default_mode = "read-write" }: Acl, actor: string): { mode: AclMode; entry?: number } {
  const index = acl.findIndex((entry) => matchesGlob(entry.actor, actor));
  const match = acl[index];
  return match ? { mode: match.mode, entry: index + 1 } : { mode: default_mode };
}
