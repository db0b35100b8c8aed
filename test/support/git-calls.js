import childProcess from "node:child_process";
import { basename } from "node:path";
import { vi } from "vitest";

/** The git commands that some work in this process starts, such as "status". */
export async function gitCallsOf(work) {
  const spy = vi.spyOn(childProcess, "spawnSync");
  try {
    await work();
    const calls = spy.mock.calls.filter(([program]) => basename(program, ".exe") === "git");
    return calls.map(([, args]) => args.find((arg) => /^[a-z-]+$/.test(arg) && !arg.startsWith("-")));
  } finally {
    spy.mockRestore();
  }
}
