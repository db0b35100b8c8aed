const { existsSync, readFileSync, writeFileSync } = require("node:fs");

// On Linux, maxRSS starts at the parent's size, so a large benchmark would be charged to its child.
function peakKilobytes() {
  const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : "";
  return /VmHWM:\s*(\d+)/.exec(status)?.[1] ?? String(process.resourceUsage().maxRSS);
}

process.on("exit", () => writeFileSync(process.env.PEAK_MEMORY_FILE, peakKilobytes()));
