// Runs the built `kedge hook` many times in one process. The bundles are evaluated anew for each call, so that no state
// carries over; only Node's start, V8's compiling and the parsing of code are saved.
const childProcess = require("node:child_process");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const { dirname } = require("node:path");
const { Readable } = require("node:stream");
const vm = require("node:vm");
const parseOnce = require("./parse-once.cjs");

const kedge = process.argv[2];
const baseEnv = { ...process.env };
const { readSync, writeFileSync } = fs;
const { spawn } = childProcess;
const { Script } = vm;
const { exit } = process;
const scripts = new Map();
let call;

Object.defineProperty(process, "stdin", { get: () => (call.stdin ??= Readable.from([call.input])) });
// Version 0.1.0 reads its input without a stream.
fs.readSync = (file, buffer, ...rest) => {
  if (file !== 0) return readSync(file, buffer, ...rest);
  const count = call.input.copy(buffer);
  call.input = call.input.subarray(count);
  return count;
};
fs.writeFileSync = (file, text, ...rest) => {
  if (file === 1) call.stdout += text;
  else writeFileSync(file, text, ...rest);
};
childProcess.spawn = (...args) => {
  const child = spawn(...args);
  call.children.push(new Promise((resolve) => child.on("exit", resolve).on("error", resolve)));
  return child;
};
vm.Script = new Proxy(Script, {
  construct(_, [source, options]) {
    if (!scripts.has(options.filename)) scripts.set(options.filename, new Script(source, options));
    return scripts.get(options.filename);
  },
});
process.exit = () => call.end();
parseOnce(kedge);

const source = fs.readFileSync(kedge, "utf8").replace(/^#!.*/, "");
const main = vm.compileFunction(source, ["require", "__filename", "__dirname", "module", "exports"]);

process.on("disconnect", () => exit(0));
process.on("message", async ({ host, input, env }) => {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, baseEnv, env);
  process.argv = [process.execPath, kedge, "hook", host];
  await new Promise((end) => {
    call = { input: Buffer.from(input), stdout: "", children: [], end };
    main(createRequire(kedge), kedge, dirname(kedge), { exports: {} }, {});
  });
  process.removeAllListeners("uncaughtException");
  await Promise.all(call.children);
  process.send(call.stdout);
});
