import { isUtf8 } from "node:buffer";
import { readIfPresent } from "../ledger/durable.ts";
import { KedgeError, systemCode } from "../model/errors.ts";
import { type Inspection, InvalidSettings, type SettingsEditor } from "./client.ts";
import { checkWritable, linkTarget, missingFolders } from "./disk.ts";
import type { Receipt } from "./receipts.ts";

const BYTE_ORDER_MARK = "\uFEFF";

export interface SettingsFile {
  client: string;
  role: string;
  path: string;
  editor: SettingsEditor;
  receipt: Receipt | undefined;
}

export interface Change {
  path: string;
  /** `path` with its links followed. */
  target: string;
  /** Undefined deletes the file. */
  text: string | undefined;
}

export interface Addition extends Change {
  text: string;
  receipt: Receipt;
}

/** The change that puts Kedge's entries in the file, unless they are there. */
export function planAddition({ client, role, path, editor, receipt }: SettingsFile): Addition | undefined {
  return withText(path, (before, { exists, mark }) => {
    const { text, footprint } = editor.install(before, receipt?.footprint);
    if (text === before) return undefined;
    const target = writableTarget(path);
    // A receipt says nothing about a file from which the entries have gone: it may be another file by now.
    const earlier = editor.inspect(before).installed ? receipt : undefined;
    const createdFile = earlier?.createdFile ?? !exists;
    const createdFolders = [...new Set([...missingFolders(target), ...(receipt?.createdFolders ?? [])])];
    return { path, target, text: mark + text, receipt: { client, role, createdFile, createdFolders, footprint } };
  });
}

/** The change that takes Kedge's entries out of the file, if it has any. */
export function planRemoval({ path, editor, receipt }: SettingsFile): Change | undefined {
  return withText(path, (before, { mark }) => {
    const text = editor.uninstall(before, receipt?.footprint);
    if (text === before) return undefined;
    const isOurs = receipt?.createdFile || editor.isWholeFile;
    return { path, target: writableTarget(path), text: isOurs && text === "" ? undefined : mark + text };
  });
}

export function inspectFile({ path, editor }: SettingsFile): Inspection {
  return withText(path, (text) => editor.inspect(text));
}

/** False only when the file surely holds nothing of Kedge's, so that a fault in it is not Kedge's concern. */
export function mayHoldEntries({ path, receipt }: SettingsFile): boolean {
  try {
    return readIfPresent(path)?.includes("kedge") ?? false;
  } catch (error) {
    if (systemCode(error)) return receipt !== undefined;
    throw error;
  }
}

function writableTarget(path: string): string {
  const target = linkTarget(path);
  checkWritable(target);
  return target;
}

/** Runs `use` on the file's text, and words any fault as a refusal that names the file. */
function withText<T>(path: string, use: (text: string, file: { exists: boolean; mark: string }) => T): T {
  try {
    const bytes = readIfPresent(path);
    const whole = bytes?.toString() ?? "";
    if (bytes && !isUtf8(bytes)) {
      throw new InvalidSettings("it is not UTF-8 text", whole.slice(0, whole.indexOf("\uFFFD")), "Save it as UTF-8");
    }
    const mark = whole.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
    return use(whole.slice(mark.length), { exists: bytes !== undefined, mark });
  } catch (cause) {
    const refuse = (message: string, remedy: string) =>
      new KedgeError("INVALID_SETTINGS", message, `${remedy}, then run the command again.`, { cause });
    if (cause instanceof InvalidSettings) throw refuse(`${path}, line ${cause.line}: ${cause.message}.`, cause.remedy);
    if (!systemCode(cause)) throw cause;
    throw refuse(`${path} cannot be edited (${systemCode(cause)}).`, "Make it a file that you can read and write");
  }
}
