import { anchorIndex } from "../code/anchor-index.ts";
import type { StorePaths } from "../store/home/index.ts";
import { type EngineOptions, StoreEngine } from "../store/index.ts";
import { signatureIndex } from "./index/error-signature.ts";
import { searchIndex } from "./index/search-index.ts";
import { vectorIndex } from "./semantic/vectors.ts";

/** The one way to open a store, so that no index misses a write. A new index is added to this list. */
export const openEngine = (storePaths: StorePaths, options: EngineOptions = {}): StoreEngine =>
  new StoreEngine(storePaths, [searchIndex, anchorIndex, signatureIndex, vectorIndex], options);
