// Connects to the language model that distils episodes, with the owner's address and key.
import { KedgeError } from "../../model/errors.ts";
import type { Settings } from "../../model/settings.ts";
import { fetchUrl, ProxyFailed } from "../../platform/http/request.ts";

export type DistillerSettings = NonNullable<Settings["distiller"]>;

export interface Question {
  system: string;
  user: string;
}

/** One request, never repeated. */
type Ask = (question: Question, timeoutMs: number) => Promise<string>;

const PROVIDERS: Record<DistillerSettings["provider"], { url: string; keyVariable: string }> = {
  openai: { url: "https://api.openai.com/v1", keyVariable: "OPENAI_API_KEY" },
  anthropic: { url: "https://api.anthropic.com", keyVariable: "ANTHROPIC_API_KEY" },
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
  const endpoint = { apiKey: keyFor(settings, env), baseURL: addressOf(settings), model: settings.model };
  return async (question, timeoutMs) => {
    const sdks = await import("./sdks.ts");
    const signal = AbortSignal.timeout(timeoutMs);
    // The SDKs replace some errors with their own, so the proxy's is kept here.
    let proxyFailure: ProxyFailed | undefined;
    const fetch = (url: string | URL | Request, init: RequestInit = {}): Promise<Response> =>
      fetchUrl(String(url), init).catch((error) => {
        if (error instanceof ProxyFailed) proxyFailure = error;
        throw error;
      });
    try {
      return String(await sdks[settings.provider]({ ...endpoint, ...question, signal, fetch }));
    } catch (error) {
      if (proxyFailure) throw new CallFailed(`cannot be reached (${proxyFailure.message})`, false);
      const { status } = error as { status?: number };
      if (status) throw new CallFailed(`answered with HTTP ${status}`, [400, 413, 422].includes(status));
      throw new CallFailed(signal.aborted ? "did not answer in time" : "gave no answer that could be read", false);
    }
  };
}
