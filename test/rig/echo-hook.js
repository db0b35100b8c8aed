// Stands in for `kedge hook CLIENT`: notes the adapter's event in ~/heard.jsonl, and answers with context and a warning.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { CLIENT_HOOKS } from "../../src/clients/hooks.ts";

const { argv, env } = process;
const host = CLIENT_HOOKS[argv[3]];

function answer(payload) {
  const event = argv.includes("--is-on") ? { kind: "on" } : host.parse(payload, env);
  if (!event) return "";
  const heard = { ...event, isUnattended: host.isUnattended(payload, env), override: env.KEDGE_ATTENDED ?? "" };
  appendFileSync(`${env.HOME}/heard.jsonl`, `${JSON.stringify(heard)}\n`);
  return host.renderWarning(`Warning for ${event.kind}`, `Context for ${event.kind}`, payload);
}

for await (const line of createInterface(process.stdin)) {
  const given = JSON.parse(line);
  console.log(
    argv.includes("--stay") ? JSON.stringify({ id: given.id, output: answer(given.payload) }) : answer(given),
  );
}
