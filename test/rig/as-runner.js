#!/usr/bin/env node
// Starts a client under `kedge run`, with a replica of the test's hub inside the rig's network namespace.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { KEDGE_BIN, serveHub } from "../support/hub-process.js";

const { HOME, RIG_CLIENT, RIG_DATABASE_URL } = process.env;
const hub = await serveHub(HOME, ["--database-url", RIG_DATABASE_URL]);
const line = [KEDGE_BIN, "run", "--", RIG_CLIENT, ...process.argv.slice(2)];
const runner = spawn(process.execPath, line, { stdio: "inherit", env: { ...process.env, KEDGE_HUB_URL: hub.url } });
[process.exitCode] = await once(runner, "exit");
await hub.stop();
