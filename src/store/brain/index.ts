// What exists only for CyberOS tools: workflow rows, plain file operations and sidecars.

export { appendRow, planAppend } from "./append.ts";
export type { Base } from "./append-base.ts";
export { type Applied, planOperations } from "./operations.ts";
export { readLiveFile, type StoreFile } from "./read-file.ts";
export { checkSidecar, describedBy, isSidecar, sidecarOf } from "./sidecar.ts";
export { offerWatermark } from "./watermark.ts";
export { WORKFLOW_KINDS, workflowRow } from "./workflow-row.ts";
