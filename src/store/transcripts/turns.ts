// Encodes and decodes the turns of a transcript, which are encrypted if it is restricted.
import { toMs, toNs } from "../../ledger/nanoseconds.ts";
import { isoTime } from "../../model/dates.ts";
import { KedgeError } from "../../model/errors.ts";
import type { Role } from "../../model/vocabulary.ts";
import { CIPHER, decrypt, encrypt, NONCE_BYTES } from "../../platform/cipher.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { parseObject } from "../../platform/json-object.ts";
import { keyFile } from "../home/keys.ts";
import type { EngineParts } from "../write/engine-parts.ts";
import { encodeSessionFrame, type SessionFrame } from "./session-frames.ts";
import type { TranscriptEntry } from "./transcript-rows.ts";

export interface Turn {
  turn_seq: number;
  role: Role;
  ts: string;
  content: string;
  /** Secrets were removed from it. */
  redactions_applied: boolean;
}

/** A turn on its way in, already redacted. */
export interface NewTurn {
  role: Role;
  content: string;
  atMs: number;
  isRedacted: boolean;
}

/** Each transcript has a key of its own, so that removing it at expiry makes backups unreadable too. */
export const keyName = (id: string): string => `transcript-${id}`;

function keyMissing({ storePaths }: EngineParts, { id }: TranscriptEntry): KedgeError {
  const message = `The transcript ${id} is restricted, and the key at ${keyFile(storePaths, keyName(id))} does not open it.`;
  return new KedgeError(
    "KEY_MISSING",
    message,
    "Restore that file, and the transcript if it was changed, from a backup.",
  );
}

/** The key of a restricted transcript, and undefined for any other. */
export function keyOf(engine: EngineParts, entry: TranscriptEntry): Buffer | undefined {
  if (entry.classification !== "restricted") return undefined;
  const key = engine.keys.find(keyName(entry.id));
  if (!key) throw keyMissing(engine, entry);
  return key;
}

function envelopeOf(key: Buffer, id: string, content: string): object {
  const sealed = encrypt(key, Buffer.from(content), "");
  const ciphertext = sealed.subarray(NONCE_BYTES);
  return {
    cipher: CIPHER,
    key_id: keyName(id),
    nonce: sealed.toString("hex", 0, NONCE_BYTES),
    ciphertext_hash: sha256Hex(ciphertext),
    _ct_hex: ciphertext.toString("hex"),
  };
}

export function encodeTurn(entry: TranscriptEntry, key: Buffer | undefined, turnSeq: number, turn: NewTurn): Buffer {
  const { role, content, isRedacted } = turn;
  // A client's clock, or one that was set back, must not put a turn outside its transcript.
  const ms = Math.max(entry.started_ms, Math.min(turn.atMs, Date.now()));
  const text = key ? { content_cipher: envelopeOf(key, entry.id, content) } : { content };
  const fields = { session_id: entry.id, role, turn_seq: turnSeq, ts: isoTime(ms), redactions_applied: isRedacted };
  const payload = Buffer.from(JSON.stringify({ ...fields, ...text }));
  return encodeSessionFrame({ turnSeq, tsNs: toNs(ms), payload });
}

interface StoredTurn extends Partial<Turn> {
  content_cipher?: { nonce: string; _ct_hex: string };
}

/** Undefined unless the frame holds a turn. */
export function parseTurn({ payload }: SessionFrame): StoredTurn | undefined {
  const turn = parseObject<StoredTurn>(payload.toString());
  return typeof turn?.content === "string" || turn?.content_cipher ? turn : undefined;
}

export function decodeTurns(engine: EngineParts, entry: TranscriptEntry, frames: SessionFrame[]): Turn[] {
  const key = keyOf(engine, entry);
  return frames.map((frame) => {
    const stored = parseTurn(frame);
    if (!stored) throw damagedTranscript(entry, `turn ${frame.turnSeq} cannot be read`);
    const { role = "system", redactions_applied, content_cipher: sealed } = stored;
    const content = sealed
      ? key && decrypt(key, Buffer.from(`${sealed.nonce}${sealed._ct_hex}`, "hex"), "")?.toString()
      : stored.content;
    if (content === undefined) throw keyMissing(engine, entry);
    const ts = isoTime(toMs(frame.tsNs));
    return { turn_seq: frame.turnSeq, role, ts, content, redactions_applied: Boolean(redactions_applied) };
  });
}

export function damagedTranscript({ id, path, ended_ms }: TranscriptEntry, cause: string): KedgeError {
  const remedy =
    ended_ms === null
      ? `Restore the store's ${path} from a backup, or move it out of the store and run \`kedge transcript end ${id}\`.`
      : `Restore the store's ${path}.zst from a backup.`;
  return new KedgeError("STORE_DAMAGED", `The transcript ${id} was changed outside Kedge: ${cause}.`, remedy);
}
