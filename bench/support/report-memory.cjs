const { existsSync, readFileSync, writeFileSync } = require("node:fs");

// On Linux, maxRSS starts at the parent's size, so a large benchmark would be charged to its child.
function peakKilobytes() {
  const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : "";
  return /VmHWM:\s*(\d+)/.exec(status)?.[1] ?? String(process.resourceUsage().maxRSS);
}

// A server's child inherits this script, and reports in a file of its own.
const file = process.env.PEAK_MEMORY_FILE + (process.send ? ".child" : "");
process.on("exit", () => writeFileSync(file, peakKilobytes()));
