import { anchorIndex } from "../code/anchor-index.ts";
import type { Follower } from "../store/catalog.ts";
import { signatureIndex } from "./error-signature.ts";
import { searchIndex } from "./search-index.ts";
import { vectorIndex } from "./semantic/vectors.ts";

/** Whoever opens a store must pass all of these, or the index would miss what they write. */
export const FOLLOWERS: Follower[] = [searchIndex, anchorIndex, signatureIndex, vectorIndex];
