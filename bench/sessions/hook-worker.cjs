// Runs the built `kedge hook` many times in one process, as the tests' sandbox does. Each bundle is loaded once, and
// each call opens the store anew.
const childProcess = require("node:child_process");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const { dirname } = require("node:path");
const { Readable } = require("node:stream");
const vm = require("node:vm");
const parseOnce = require("./parse-once.cjs");

const BYTECODE = /\/cache\/\w+\/.*\.bin$/;
/** The last byte of a file of bytecode counts how often it has been saved, so this keeps Kedge from saving any. */
const SAVED_OFTEN = Buffer.of(255);

const kedge = process.argv[2];
const baseEnv = { ...process.env };
const { readFileSync, readSync, writeFileSync } = fs;
const { spawn } = childProcess;
const { Script } = vm;
const { exit } = process;
const bundles = new Map();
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
vm.Script = class {
  constructor(code, { filename }) {
    this.runInThisContext =
      () =>
      (module, ...rest) => {
        if (!bundles.has(filename)) new Script(code, { filename }).runInThisContext()(module, ...rest);
        module.exports = bundles.get(filename) ?? module.exports;
        bundles.set(filename, module.exports);
      };
  }
};
fs.readFileSync = (file, options) =>
  bundles.has(file) || BYTECODE.test(file) ? SAVED_OFTEN : readFileSync(file, options);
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
