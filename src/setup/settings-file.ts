// Plans the change to one of a client's settings files, without writing it.
import { isUtf8 } from "node:buffer";
import { type Inspection, InvalidSettings, type SettingsEditor } from "../clients/shared/settings/client-setup.ts";
import { KedgeError, systemCode, unlessSystemError } from "../model/errors.ts";
import { readIfPresent } from "../platform/durable.ts";
import { sleep } from "../platform/os/held-files.ts";
import { isWritable, linkTarget, missingFolders, versionOf } from "./disk.ts";
import type { Receipt } from "./receipts.ts";

const BYTE_ORDER_MARK = "\uFEFF";
/** How long a file that looks half written is given to change, and how many times. */
const REWRITE_MS = 20;
const REREADS = 100;

export interface SettingsFile {
  client: string;
  role: string;
  path: string;
  editor: SettingsEditor;
  hasLock?: boolean;
  /** The file's version when the command first looked. Another version means that its client is running. */
  version: string | undefined;
  receipt: Receipt | undefined;
}

export interface Change {
  path: string;
  /** `path` with its links followed. */
  target: string;
  /** The bytes that it was planned from, if there was a file. */
  before: Buffer | undefined;
  /** Undefined deletes the file. */
  text: string | undefined;
}

interface Addition extends Change {
  text: string;
  receipt: Receipt;
}

/** The change that puts Kedge's entries in the file, unless they are there. */
export function planAddition({ client, role, path, editor, receipt }: SettingsFile): Addition | undefined {
  return withText(path, (before, { bytes, mark }) => {
    // A receipt says nothing about a file from which the entries have gone: it may be another file by now.
    const earlier = editor.inspect(before).installed ? receipt : undefined;
    const { text, footprint } = editor.install(before, receipt?.footprint);
    if (text === before) return undefined;
    const target = linkTarget(path);
    const createdFile = earlier?.createdFile ?? !bytes;
    const createdFolders = [...new Set([...missingFolders(target), ...(receipt?.createdFolders ?? [])])];
    return {
      path,
      target,
      before: bytes,
      text: mark + text,
      receipt: { ...earlier, client, role, createdFile, createdFolders, footprint },
    };
  });
}

/** The change that takes Kedge's entries out of the file, if it has any. */
export function planRemoval({ path, editor, receipt }: SettingsFile): Change | undefined {
  return withText(path, (before, { bytes, mark }) => {
    const text = editor.uninstall(before, receipt?.footprint);
    if (text === before) return undefined;
    const isOurs = receipt?.createdFile || editor.isWholeFile;
    return { path, target: linkTarget(path), before: bytes, text: isOurs && text === "" ? undefined : mark + text };
  });
}

export function inspectFile({ path, editor }: SettingsFile): Inspection {
  return withText(path, (text) => editor.inspect(text));
}

export function obstaclesIn(file: SettingsFile): string[] {
  return inspectFile(file).obstacles.map((obstacle) => `${file.path}: ${obstacle}`);
}

/** False only when the file surely holds nothing of Kedge's, so that a fault in it is not Kedge's concern. */
export function mayHoldEntries({ path, receipt }: SettingsFile): boolean {
  try {
    return readIfPresent(path)?.includes("kedge") || useWholeFile(path, (text) => text.includes("kedge"));
  } catch (error) {
    if (error instanceof InvalidSettings) return false;
    if (systemCode(error)) return receipt !== undefined;
    throw error;
  }
}

/** As with Nix, which links settings into its store. Any other fault is for the plan to report. */
export const isReadOnly = ({ path }: Pick<SettingsFile, "path">): boolean =>
  unlessSystemError(() => !isWritable(linkTarget(path))) ?? false;

type TextUser<T> = (text: string, file: { bytes: Buffer | undefined; mark: string }) => T;

function useBytes<T>(bytes: Buffer | undefined, use: TextUser<T>): T {
  const whole = bytes?.toString() ?? "";
  if (bytes && !isUtf8(bytes)) {
    throw new InvalidSettings("it is not UTF-8 text", whole.slice(0, whole.indexOf("\uFFFD")), "Save it as UTF-8");
  }
  const mark = whole.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  return use(whole.slice(mark.length), { bytes, mark });
}

/** A file that its client rewrites in place is empty, and then invalid, for a moment. */
function useWholeFile<T>(path: string, use: TextUser<T>): T {
  for (let rereads = 0; ; rereads++) {
    const version = versionOf(path);
    const isBeingWritten = (): boolean => {
      sleep(REWRITE_MS);
      return rereads < REREADS && versionOf(path) !== version;
    };
    const bytes = readIfPresent(path);
    if (bytes?.length === 0 && isBeingWritten()) continue;
    try {
      return useBytes(bytes, use);
    } catch (error) {
      if (!(error instanceof InvalidSettings && isBeingWritten())) throw error;
    }
  }
}

/** Runs `use` on the file's text, and words any fault as a refusal that names the file. */
function withText<T>(path: string, use: TextUser<T>): T {
  try {
    return useWholeFile(path, use);
  } catch (cause) {
    const refuse = (message: string, remedy: string) =>
      new KedgeError("INVALID_SETTINGS", message, `${remedy}, then run the command again.`, { cause });
    if (cause instanceof InvalidSettings) throw refuse(`${path}, line ${cause.line}: ${cause.message}.`, cause.remedy);
    if (!systemCode(cause)) throw cause;
    throw refuse(`${path} cannot be edited (${systemCode(cause)}).`, "Make it a file that you can read and write");
  }
}
