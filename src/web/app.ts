// The page's HTTP routes: signing in, the HTML shell and its assets, and the JSON API, under strict security headers.
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Hono } from "hono";
import { PROGRAM } from "../api/package-info.ts";
import { KedgeError } from "../model/errors.ts";
import { readJson } from "../model/read-json.ts";
import type { Access } from "./access.ts";
import type { Bounds, Workload } from "./bounds.ts";
import { type Call, HANDLERS } from "./handlers.ts";
import { refusalOf, statusOf } from "./refusal.ts";
import { newSecret } from "./tickets.ts";

const ASSET_TYPES = { "app.js": "text/javascript; charset=utf-8", "app.css": "text/css; charset=utf-8" };

const readAsset = (name: string): Promise<string> => readFile(join(dirname(PROGRAM), "page", name), "utf8");

/** Only what carries the nonce may run or style. Without one, nothing may. */
function contentPolicy(nonce?: string): string {
  const page = [`script-src 'nonce-${nonce}'`, `style-src 'nonce-${nonce}'`, "connect-src 'self'", "img-src data:"];
  const always = ["default-src 'none'", "base-uri 'none'", "form-action 'none'", "frame-ancestors 'none'"];
  return [...always, ...(nonce ? page : [])].join("; ");
}

/** The page's HTML. Its only values are the server's own secrets, so nothing needs escaping. */
const shellHtml = (nonce: string, csrfToken: string): string => `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="csrf-token" content="${csrfToken}">
<title>Kedge</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/app.css" nonce="${nonce}">
<script type="module" src="/app.js" nonce="${nonce}"></script>
</head>
<body><div id="app"></div><noscript>This page needs JavaScript.</noscript></body>
</html>
`;

const HEADERS = {
  "Cache-Control": "no-store",
  "Content-Security-Policy": contentPolicy(),
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
};

interface Parts extends Omit<Call, "page" | "signal"> {
  access: Access;
  bounds: Bounds;
  workload: Workload;
}

export function createApp({ access, bounds, workload, ...services }: Parts): Hono {
  const app = new Hono();
  app.use((context, next) => {
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    access.checkRequest(context);
    return next();
  });

  app.get("/", (context) => {
    const token = context.req.query("token");
    if (token !== undefined) {
      access.signIn(context, token);
      if (context.req.header("sec-fetch-site") !== "cross-site") return context.redirect("/", 303);
      // A redirect would still count as the other site's request, and so go without the cookie.
      return context.text("", 200, { Refresh: "0; url=/" });
    }
    const csrfToken = access.openPage(context);
    const nonce = newSecret();
    return context.html(shellHtml(nonce, csrfToken), 200, { "Content-Security-Policy": contentPolicy(nonce) });
  });

  for (const [name, type] of Object.entries(ASSET_TYPES)) {
    app.get(`/${name}`, async (context) => {
      access.browserOf(context);
      return context.body(await readAsset(name), 200, { "Content-Type": type });
    });
  }

  for (const [name, handle] of Object.entries(HANDLERS)) {
    const mostBytes = name === "memory/edit" || name.startsWith("inbox/") ? bounds.saveBytes : bounds.requestBytes;
    app.post(`/api/${name}`, async (context) => {
      const page = access.pageOf(context);
      const { raw } = context.req;
      const answer = await workload.run<unknown>(raw.signal, async (signal) =>
        handle(await readJson(raw, mostBytes), { ...services, page, signal }),
      );
      return context.json(answer as object);
    });
  }

  app.all((context) => {
    if (context.req.method === "GET") access.browserOf(context);
    else access.pageOf(context);
    throw new KedgeError("NOT_FOUND", "There is nothing at this address.", "Go to the page's own address.");
  });

  app.onError((error, context) => {
    const refusal = refusalOf(error);
    if (context.req.method === "GET") return context.text(`${refusal.error}\n${refusal.remedy}\n`, statusOf(refusal));
    // The rest of a body that was refused is not worth waiting for.
    return context.json(refusal, statusOf(refusal), { Connection: "close" });
  });
  return app;
}
