// The only file that imports the providers' SDKs. It is built as a bundle of its own, which loads at the first call.
import { Anthropic } from "@anthropic-ai/sdk";
import { OpenAI } from "openai";

interface Call {
  apiKey: string;
  baseURL: string;
  model: string;
  system: string;
  user: string;
  signal: AbortSignal;
  fetch: typeof fetch;
}

const REPLY_TOKENS = 4096;

/** A retry or a redirect would be a request that the cap did not count. */
const ONE_REQUEST = { maxRetries: 0, logLevel: "off", fetchOptions: { redirect: "error" } } as const;

/** The agent client's own gateway headers may be in `variable`, and the SDKs have no option to leave them out. */
function ignoring<Client>(variable: string, create: () => Client): Client {
  const value = process.env[variable];
  delete process.env[variable];
  try {
    return create();
  } finally {
    if (value !== undefined) process.env[variable] = value;
  }
}

export async function openai({ apiKey, baseURL, model, system, user, signal, fetch }: Call): Promise<string> {
  const options = { ...ONE_REQUEST, apiKey, baseURL, fetch, adminAPIKey: null, organization: null, project: null };
  const client = ignoring("OPENAI_CUSTOM_HEADERS", () => new OpenAI(options));
  const messages = [
    { role: "system" as const, content: system },
    { role: "user" as const, content: user },
  ];
  const request = { model, messages, max_completion_tokens: REPLY_TOKENS };
  return (await client.chat.completions.create(request, { signal })).choices?.[0]?.message?.content ?? "";
}

export async function anthropic({ apiKey, baseURL, model, system, user, signal, fetch }: Call): Promise<string> {
  // Unless `authToken` is null, the SDK takes a token from the environment and sends it beside the key.
  const options = { ...ONE_REQUEST, apiKey, baseURL, fetch, authToken: null };
  const client = ignoring("ANTHROPIC_CUSTOM_HEADERS", () => new Anthropic(options));
  const request = { model, system, messages: [{ role: "user" as const, content: user }], max_tokens: REPLY_TOKENS };
  const { content = [] } = await client.messages.create(request, { signal });
  return content.map((block) => (block.type === "text" ? block.text : "")).join("");
}
