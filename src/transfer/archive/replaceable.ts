// Whether a file is an unchanged archive of this store, so that a newer one holds all that it does.
import { text } from "node:stream/consumers";
import { KedgeError } from "../../model/errors.ts";
import { type Integrity, integritySchema } from "../../model/schemas/transfer.ts";
import { fingerprintOf } from "../../store/home/index.ts";
import { wouldLose } from "../output-file.ts";
import { digestOf, STORE } from "./layout.ts";
import { checkEntries, readContents } from "./unpack.ts";
import { ArchiveZip } from "./zip.ts";

async function readWhole(file: string): Promise<{ integrity: Integrity; manifest: string } | undefined> {
  const zip = await ArchiveZip.open(file);
  try {
    const contents = await readContents(zip);
    const { data: integrity } = integritySchema.safeParse(contents.integrity);
    if (!integrity || contents.digest !== digestOf(contents)) return undefined;
    for (const name of zip.names) for await (const _chunk of zip.read(name));
    checkEntries(zip, integrity.entries);
    return { integrity, manifest: await text(zip.read(`${STORE}manifest.json`)) };
  } finally {
    zip.close();
  }
}

/**
 * Refuses a file that is not an intact archive of this store. The caller must still compare the result with the ledger.
 */
export async function readEarlierArchive(root: string, path: string, file: string): Promise<Integrity> {
  const earlier = await readWhole(file).catch((error) => {
    if (!(error instanceof KedgeError)) throw error;
  });
  if (!earlier) throw wouldLose(path, "is not an archive as this Kedge's export leaves it");
  if (!earlier.manifest.includes(`"${fingerprintOf(root)}"`)) throw wouldLose(path, "is the archive of another store");
  return earlier.integrity;
}

export const holdsMore = (path: string): KedgeError =>
  wouldLose(path, "holds rows or revisions that this store does not", "`kedge restore --dry-run` on it says more.");
