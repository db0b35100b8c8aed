// The distiller's only use of the network. The SDKs are large, so each is loaded at its first call.
import { KedgeError } from "../../model/errors.ts";
import type { Settings } from "../../model/settings.ts";

export type DistillerSettings = NonNullable<Settings["distiller"]>;

export interface Question {
  system: string;
  user: string;
}

/** One request, never repeated. */
export type Ask = (question: Question, timeoutMs: number) => Promise<string>;

const REPLY_TOKENS = 4096;

interface Connection {
  apiKey: string;
  baseURL: string;
  maxRetries: 0;
  logLevel: "off";
  fetchOptions: { redirect: "error" };
}

interface Provider {
  url: string;
  keyVariable: string;
  ask(connection: Connection, model: string, question: Question, signal: AbortSignal): Promise<string>;
}

const PROVIDERS: Record<DistillerSettings["provider"], Provider> = {
  openai: {
    url: "https://api.openai.com/v1",
    keyVariable: "OPENAI_API_KEY",
    async ask(connection, model, { system, user }, signal) {
      const { OpenAI } = await import("openai");
      const client = new OpenAI({ ...connection, adminAPIKey: null, organization: null, project: null });
      const messages = [
        { role: "system" as const, content: system },
        { role: "user" as const, content: user },
      ];
      const request = { model, messages, max_completion_tokens: REPLY_TOKENS };
      return (await client.chat.completions.create(request, { signal })).choices?.[0]?.message?.content ?? "";
    },
  },
  anthropic: {
    url: "https://api.anthropic.com",
    keyVariable: "ANTHROPIC_API_KEY",
    async ask(connection, model, { system, user }, signal) {
      const { Anthropic } = await import("@anthropic-ai/sdk");
      const request = { model, system, messages: [{ role: "user" as const, content: user }], max_tokens: REPLY_TOKENS };
      const { content = [] } = await new Anthropic(connection).messages.create(request, { signal });
      return content.map((block) => (block.type === "text" ? block.text : "")).join("");
    },
  },
};

export const addressOf = ({ provider, base_url }: DistillerSettings): string => base_url ?? PROVIDERS[provider].url;

/** A failed call. Its message never quotes the endpoint, which may echo a key. */
export class CallFailed extends KedgeError {
  /** Whether what was sent may be to blame, rather than the endpoint's state. */
  readonly blamesEpisodes: boolean;

  constructor(what: string, blamesEpisodes: boolean) {
    const remedy = "Check the endpoint, its key and `kedge config distiller`, then run `kedge distil`.";
    super("IO_FAILED", `The distiller's endpoint ${what}.`, remedy);
    this.blamesEpisodes = blamesEpisodes;
  }
}

function keyFor(settings: DistillerSettings, env: Record<string, string | undefined>): string {
  // A provider's own key goes to no other address unless the owner names it. The SDKs insist on some key.
  if (settings.api_key_env === undefined && settings.base_url !== undefined) return "none";
  const variable = settings.api_key_env ?? PROVIDERS[settings.provider].keyVariable;
  const key = env[variable]?.trim();
  if (key) return key;
  const remedy = "Set it, or name another variable as the distiller's api_key_env.";
  throw new KedgeError("INVALID_SETTINGS", `The distiller's key is not in $${variable}.`, remedy);
}

export function connect(settings: DistillerSettings, env: Record<string, string | undefined>): Ask {
  // A retry or a redirect would be a request that the cap did not count.
  const connection: Connection = {
    apiKey: keyFor(settings, env),
    baseURL: addressOf(settings),
    maxRetries: 0,
    logLevel: "off",
    fetchOptions: { redirect: "error" },
  };
  return async (question, timeoutMs) => {
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      return String(await PROVIDERS[settings.provider].ask(connection, settings.model, question, signal));
    } catch (error) {
      const { status } = error as { status?: number };
      if (status) throw new CallFailed(`answered with HTTP ${status}`, [400, 413, 422].includes(status));
      throw new CallFailed(signal.aborted ? "did not answer in time" : "gave no answer that could be read", false);
    }
  };
}
