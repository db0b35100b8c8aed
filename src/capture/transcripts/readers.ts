import type { TranscriptReader } from "./reader.ts";

export const READERS: TranscriptReader[] = [];
