// The other end of git-launcher.js.
import { spawnSync } from "node:child_process";
import { REPLIES, REQUESTS, receive, send } from "./pipes.js";

for (let request = receive(REQUESTS); request; request = receive(REQUESTS)) {
  const { status, signal, stdout, stderr, error } = spawnSync(request.command, request.args, request.options);
  const output = [stdout, stderr].map((bytes) => bytes?.toString("base64"));
  send(REPLIES, { status, signal, output, error: error && { ...error, message: error.message } });
}
