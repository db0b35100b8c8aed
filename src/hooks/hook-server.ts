// Answers hooks in a process that lasts for the client's session, with the same handler as a command.
import { execFile } from "node:child_process";
import type { Payload } from "../clients/shared/hooks/client-hooks.ts";
import { isEnd } from "../model/hook-event.ts";
import { isTrial, trialAnswer } from "../model/hook-trial.ts";
import { searchedPart } from "../recall/inject/offers.ts";
import { installedMs } from "../recall/semantic/installed.ts";
import { type FindMeaning, isForModel, type PromptMeaning } from "../recall/semantic/prompt-meaning.ts";
import { admit, type HookCall } from "./gate.ts";
import { type HookInput, inputOf } from "./hook-input.ts";
import { OpenStores } from "./open-stores.ts";
import { runHook } from "./run.ts";

/** A command stops its own work sooner, and a client gives up on a hook later. */
const COMMAND_MS = 8000;
/** Loading the model sooner would hold up the client's greeting. */
const WARM_UP_MS = 1000;

export class HookServer {
  /** Whether it has told an agent anything. */
  hasWorked = false;
  readonly #args: string[];
  readonly #env: NodeJS.ProcessEnv;
  readonly #findMeaning: FindMeaning;
  readonly #stores = new OpenStores();
  #queue: Promise<unknown> = Promise.resolve();
  #warmUp: NodeJS.Timeout | undefined;

  /** `args` are the options that name Kedge's home and the store. */
  constructor(args: string[], env: NodeJS.ProcessEnv, findMeaning: FindMeaning) {
    this.#args = [...args, "--server", String(process.pid)];
    this.#env = env;
    this.#findMeaning = findMeaning;
  }

  /** What `kedge hook` would print. It never fails, as that always exits 0. */
  async answer(client: string, payload: Payload | string): Promise<string> {
    try {
      const input = inputOf([client, ...this.#args], this.#env, payload);
      if (isTrial(payload)) return trialAnswer({ script: process.argv[1] ?? "", home: input.home });
      if (isEnd(input.event)) return await this.#asCommand(input);
      const output: string[] = [];
      for (const call of admit(input).calls) {
        const print = (text: string): void => void output.push(text);
        const { open, release } = this.#stores;
        const route = { open, release, print, meaning: await this.#meaningOfPrompt(call) };
        const outcome = await this.#inTurn(() => runHook(call, route));
        if (outcome === "needs capture") return await this.#asCommand(input);
        if (outcome === "stopped") break;
      }
      this.hasWorked ||= output.length > 0;
      return output.join("");
    } catch {
      return "";
    }
  }

  /** Where Kedge is on, loads the model while the user types the first prompt. */
  warmUp(client: string): void {
    const load = async (): Promise<unknown> => {
      const [call] = admit(inputOf([client, ...this.#args], this.#env, {})).calls;
      return call && this.#meaningOf(call, "");
    };
    this.#warmUp = setTimeout(() => load().catch(() => {}), WARM_UP_MS);
  }

  #meaningOfPrompt(call: HookCall): Promise<PromptMeaning | undefined> | undefined {
    const { event, isAway } = call;
    if (event?.kind !== "prompt" || isAway) return undefined;
    const text = searchedPart(event.text, event.source);
    return isForModel(text) ? this.#meaningOf(call, text) : undefined;
  }

  async #meaningOf({ home, root, client }: HookCall, text: string): Promise<PromptMeaning | undefined> {
    const installed_ms = installedMs(home);
    return installed_ms === undefined
      ? undefined
      : this.#findMeaning({ home, installed_ms, root, agent: client, text });
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.#queue.then(work);
    this.#queue = turn.catch(() => {});
    return turn;
  }

  /** Saving may wait for a lock, start git and load a parser. In a process of its own, it holds up no other hook. */
  #asCommand({ client, payload }: HookInput): Promise<string> {
    return new Promise((done) => {
      const args = [process.argv[1] ?? "", "hook", client, ...this.#args];
      const options = { env: this.#env, timeout: COMMAND_MS, killSignal: "SIGKILL", windowsHide: true } as const;
      const { stdin } = execFile(process.execPath, args, options, (error, stdout) => done(error ? "" : stdout));
      stdin?.on("error", () => {}).end(JSON.stringify(payload));
    });
  }

  close(): Promise<void> {
    clearTimeout(this.#warmUp);
    return this.#inTurn(() => this.#stores.close());
  }
}
