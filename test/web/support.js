import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { KEDGE_BIN } from "../support/sandbox.js";

/** Runs `kedge ui` until the test ends. */
export async function startUi(box, ...flags) {
  const child = spawn(process.execPath, [KEDGE_BIN, "ui", "--json", ...flags], { cwd: box.repo, env: box.env });
  const ended = once(child, "close");
  const stop = async (signal = "SIGTERM") => {
    child.kill(signal);
    return (await ended)[0];
  };
  onTestFinished(() => stop());
  const [output] = await once(child.stdout, "data");
  return { ...JSON.parse(output), stop };
}

/** Begins a request. Unlike `fetch`, it lets a test set Host and Origin, and hang up. */
export function begin(url, { method = "GET", headers = {} } = {}) {
  const given = Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined));
  const outgoing = request(url, { method, headers: given, agent: false });
  const answer = once(outgoing, "response").then(async ([response]) => {
    const body = await text(response);
    const json = response.headers["content-type"]?.includes("json") ? JSON.parse(body) : undefined;
    return { status: response.statusCode, headers: response.headers, body, json };
  });
  return { outgoing, answer };
}

export function send(url, { body, ...options } = {}) {
  const { outgoing, answer } = begin(url, options);
  outgoing.end(body);
  return answer;
}

/** Does what a browser does with a link. Each `openPage` is another tab. */
export async function signIn(link) {
  const { origin } = new URL(link);
  const cookie = (await send(link)).headers["set-cookie"][0].split(";")[0];
  const openPage = async () => {
    const shell = await send(origin, { headers: { cookie } });
    const headers = { cookie, origin, "x-csrf-token": /name="csrf-token" content="(.+?)"/.exec(shell.body)[1] };
    const start = (name, changed) =>
      begin(`${origin}/api/${name}`, { method: "POST", headers: { ...headers, ...changed } });
    const post = (name, body = {}, changed = {}) => {
      const { outgoing, answer } = start(name, changed);
      outgoing.end(JSON.stringify(body));
      return answer;
    };
    return { shell, headers, start, post };
  };
  return { origin, cookie, openPage, ...(await openPage()) };
}
