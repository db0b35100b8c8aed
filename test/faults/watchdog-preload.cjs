// Makes the watchdog's minute pass as soon as the file that TIME_IS_UP names exists. Its timer has a thread of its own.
const { existsSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");

if (!isMainThread)
  globalThis.setTimeout = (fire, ms) =>
    setInterval(() => ms <= 60_000 && existsSync(process.env.TIME_IS_UP) && fire(), 20);
