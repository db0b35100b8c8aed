// The hub's HTTP routes: each request is authenticated, validated, passed to its handler and logged.
import { type Context, Hono } from "hono";
import { KedgeError, systemCode, toKedgeError } from "../../model/errors.ts";
import { describeHub } from "../../model/hub/openapi.ts";
import { PROJECT_PATH, ROUTES, type Route, type RouteName } from "../../model/hub/routes.ts";
import { LIMITS } from "../../model/limits.ts";
import { readJson } from "../../model/read-json.ts";
import { validate } from "../../model/schemas/validate.ts";
import { HANDLERS, type Handler } from "../service/handlers.ts";
import { admit } from "../service/members.ts";
import type { HubDatabase } from "../service/sql.ts";
import type { Observer, Served } from "./observer.ts";
import { refuse } from "./refusal.ts";

interface HubParts {
  database: HubDatabase;
  observer: Observer;
  requestsPerMinute: number;
  isStopping(): boolean;
}

export function bearerOf(context: Context): string {
  const token = /^bearer +(\S+)$/i.exec(context.req.header("authorization") ?? "")?.[1];
  if (token) return token;
  throw new KedgeError("TOKEN_REFUSED", "The request has no token.", "Send the header `Authorization: Bearer TOKEN`.");
}

/** Where an unexpected error arose, for the log. The error's message is left out, as it could quote a memory. */
function originOf(error: unknown): string {
  const frame = /^ +at (.*)$/m.exec((error as Error).stack ?? "")?.[1];
  return [(error as Error).name, systemCode(error), frame].filter(Boolean).join(" ");
}

async function answer(parts: HubParts, name: RouteName, context: Context): Promise<Response> {
  const { database, observer, requestsPerMinute } = parts;
  const { method, role, input, mostBytes = LIMITS.hubRequestBytes }: Route = ROUTES[name];
  const started = performance.now();
  const served: Omit<Served, "status" | "ms"> = { route: name };
  let response: Response;
  try {
    const project = context.req.param("project") as string;
    // Authenticate first, so that no body is read for an unknown caller.
    const member = await admit(database, { token: bearerOf(context), project, role }, requestsPerMinute);
    Object.assign(served, { project, member: member.name });
    const given = method === "GET" ? context.req.query() : await readJson(context.req.raw, mostBytes);
    const output = await (HANDLERS[name] as Handler<RouteName>)(
      database,
      member,
      (input && validate(input, given)) as never,
    );
    if ("results" in output) observer.changed(output.results);
    if (name === "create" && "outcome" in output) observer.changed([output]);
    response = Response.json(output);
  } catch (error) {
    const refusal = toKedgeError(error);
    response = refuse(refusal);
    served.code = refusal.code;
    if (response.status >= 500) served.cause = refusal.code === "HUB_FAILED" ? refusal.message : originOf(error);
  }
  observer.served({ ...served, status: response.status, ms: performance.now() - started });
  return response;
}

export function createApp(parts: HubParts): Hono {
  const { database, observer, isStopping } = parts;
  const app = new Hono();
  const openApi = describeHub();
  app.use(async (context, next) => {
    await next();
    // A connection that is kept alive would keep a stopping hub alive too.
    if (isStopping()) context.header("connection", "close");
  });
  app.get("/healthz", (context) => context.json({ ok: true }));
  app.get("/readyz", async (context) => {
    const ok = !isStopping() && (await database.rows("SELECT 1").then(Boolean, () => false));
    return context.json({ ok }, ok ? 200 : 503);
  });
  app.get("/metrics", async (context) =>
    context.body(await observer.registry.metrics(), 200, { "content-type": observer.registry.contentType }),
  );
  app.get("/openapi.json", (context) => context.json(openApi));
  const prefix = PROJECT_PATH.replace("{project}", ":project");
  for (const [name, { method, path }] of Object.entries(ROUTES)) {
    app.on(method, prefix + path, (context) => answer(parts, name as RouteName, context));
  }
  app.notFound(() => refuse(new KedgeError("NOT_FOUND", "The hub has no such route.", "/openapi.json lists them.")));
  return app;
}
