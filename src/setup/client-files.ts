// Which settings files each client has, with the receipts of what Kedge did to them.
import { CLIENT_NAMES } from "../clients/names.ts";
import { CLIENT_SETUPS } from "../clients/setups.ts";
import type { ClientSetup, SetupContext } from "../clients/shared/settings/client-setup.ts";
import { versionOf } from "./disk.ts";
import { readReceipts } from "./receipts.ts";
import type { SettingsFile } from "./settings-file.ts";

export const CLIENTS: ClientSetup[] = CLIENT_NAMES.map((name) => CLIENT_SETUPS[name]);

export function currentFiles(client: ClientSetup, context: SetupContext, key?: string): SettingsFile[] {
  const receipts = readReceipts(context.kedgeHome);
  const files = Object.entries(client.files(context, key));
  return files.map(([role, file]) => ({
    ...file,
    client: client.name,
    role,
    receipt: receipts[file.path],
    version: versionOf(file.path),
  }));
}

/** Adds the files that were edited while the client's variables pointed somewhere else. */
export function everyFile(client: ClientSetup, context: SetupContext): SettingsFile[] {
  const receipts = Object.entries(readReceipts(context.kedgeHome));
  return currentFiles(client, context).flatMap((file) => {
    const others = receipts.filter(
      ([path, receipt]) => path !== file.path && receipt.client === file.client && receipt.role === file.role,
    );
    return [file, ...others.map(([path, receipt]) => ({ ...file, path, receipt, version: versionOf(path) }))];
  });
}
