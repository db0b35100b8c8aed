// Only one process can open an embedded database. While the hub has it, the operator's commands go through the hub,
// by a port of their own and a secret that is as private as the database's files.
import { join } from "node:path";
import { Hono } from "hono";
import { KedgeError, toKedgeError } from "../../model/errors.ts";
import { refusalFrom } from "../../model/hub/routes.ts";
import { LIMITS } from "../../model/limits.ts";
import { readJson } from "../../model/read-json.ts";
import { validate } from "../../model/schemas/validate.ts";
import { readIfPresent, replaceFile } from "../../platform/durable.ts";
import { randomHex, sha256Hex } from "../../platform/hash.ts";
import { fetchUrl } from "../../platform/http/request.ts";
import { removeFile } from "../../platform/os/held-files.ts";
import { type AdminRequest, administer, adminSchema } from "../service/admin.ts";
import type { Sql } from "../service/sql.ts";
import { bearerOf } from "./app.ts";
import { LOOPBACK, listen } from "./listen.ts";
import { refuse } from "./refusal.ts";

const portFile = (folder: string): string => join(folder, "admin.json");

export const removeAdminPort = (folder: string): void => removeFile(portFile(folder));

export async function openAdminPort(sql: Sql, folder: string): Promise<() => Promise<void>> {
  const secret = randomHex(32);
  const app = new Hono().onError((error) => refuse(toKedgeError(error)));
  app.post("/", async (context) => {
    if (sha256Hex(bearerOf(context)) !== sha256Hex(secret)) {
      throw new KedgeError("TOKEN_REFUSED", "That is not this hub's secret.", "Run the command again.");
    }
    const request = validate(adminSchema, await readJson(context.req.raw, LIMITS.hubRequestBytes));
    return context.json(await administer(sql, request));
  });
  const { url, close } = await listen(app, LOOPBACK, 0);
  replaceFile(portFile(folder), JSON.stringify({ url, secret }));
  return () => {
    removeAdminPort(folder);
    return close();
  };
}

/** Undefined while the hub is still starting, or is stopping. */
export async function askRunningHub(folder: string, request: AdminRequest): Promise<unknown> {
  const saved = readIfPresent(portFile(folder));
  if (!saved) return undefined;
  const { url, secret } = JSON.parse(saved.toString());
  const headers = { authorization: `Bearer ${secret}` };
  const body = JSON.stringify(request);
  const response = await fetchUrl(url, { method: "POST", headers, body }).catch(() => undefined);
  const answer = await response?.json();
  if (response && !response.ok) throw refusalFrom(answer, response.status);
  return answer;
}
