// Stands in for `kedge hook CLIENT`: notes the adapter's event in ~/heard.jsonl, and answers with context and a warning.
import { appendFileSync, readFileSync } from "node:fs";
import { CLIENT_HOOKS } from "../../src/clients/hooks.ts";

const { argv, env } = process;
const host = CLIENT_HOOKS[argv[3]];
const payload = JSON.parse(readFileSync(0, "utf8"));
const event = argv.includes("--is-on") ? { kind: "on" } : host.parse(payload, env);
if (event) {
  const heard = { ...event, isUnattended: host.isUnattended(payload, env), override: env.KEDGE_ATTENDED ?? "" };
  appendFileSync(`${env.HOME}/heard.jsonl`, `${JSON.stringify(heard)}\n`);
  console.log(host.renderWarning(`Warning for ${event.kind}`, `Context for ${event.kind}`, payload));
}
