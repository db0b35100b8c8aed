import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { PROGRAM } from "../api/program.ts";

export const ASSET_TYPES = { "app.js": "text/javascript; charset=utf-8", "app.css": "text/css; charset=utf-8" };

export const readAsset = (name: string): Promise<string> => readFile(join(dirname(PROGRAM), "page", name), "utf8");

/** Only what carries the nonce may run or style. Without one, nothing may. */
export function contentPolicy(nonce?: string): string {
  const page = [`script-src 'nonce-${nonce}'`, `style-src 'nonce-${nonce}'`, "connect-src 'self'", "img-src data:"];
  const always = ["default-src 'none'", "base-uri 'none'", "form-action 'none'", "frame-ancestors 'none'"];
  return [...always, ...(nonce ? page : [])].join("; ");
}

/** It holds nothing but the server's own secrets, so nothing needs escaping. */
export const shellHtml = (nonce: string, csrfToken: string): string => `<!doctype html>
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
