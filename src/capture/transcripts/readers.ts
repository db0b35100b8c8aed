import { claude } from "./claude.ts";
import type { TranscriptReader } from "./reader.ts";

export const READERS: TranscriptReader[] = [claude];
