import { KedgeError } from "../../model/errors.ts";

/** Where onnxruntime-node and sqlite-vec both have a binary, at the versions in install-runtime.ts. */
const SUPPORTED = ["darwin-arm64", "linux-arm64", "linux-x64", "win32-x64"];

const KNOWN_GAPS: Record<string, [cause: string, remedy: string]> = {
  "darwin-x64": ["onnxruntime has no build for Intel Macs", "On Apple silicon, use an arm64 Node. "],
  "win32-arm64": ["sqlite-vec has no build for Windows on Arm", "An x64 Node may run it, by emulation. "],
};

/** `system` is as `systemName` gives it. */
export function refuseUnsupported(system: string): void {
  if (SUPPORTED.includes(system)) return;
  const [cause, remedy] = KNOWN_GAPS[system] ?? [`its runtime is built only for ${SUPPORTED.join(", ")}`, ""];
  const message = `The model cannot run on this system (${system}): ${cause}. Nothing was downloaded.`;
  throw new KedgeError("MODEL_BROKEN", message, `${remedy}Recall works without the model, by words.`);
}
