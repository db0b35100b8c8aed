import { anchorIndex } from "../../code/anchor-index.ts";
import type { IndexUpdater } from "../../store/db/catalog.ts";
import { vectorIndex } from "../semantic/vectors.ts";
import { signatureIndex } from "./error-signature.ts";
import { searchIndex } from "./search-index.ts";

/** Whoever opens a store must pass all of these, or the index would miss what they write. */
export const INDEX_UPDATERS: IndexUpdater[] = [searchIndex, anchorIndex, signatureIndex, vectorIndex];
