// Gathers the events that a client's reader finds in one stretch of a session log.
import { posix, win32 } from "node:path";
import type { ShellName } from "../../../model/hook-event.ts";
import { type SessionEvent, type SessionFacts, startsTurn } from "../../../model/session-event.ts";
import type { Stretch } from "./reader.ts";

export const MAX_RECORD_BYTES = 1024 * 1024;
export const STRETCH_BYTES = 4 * MAX_RECORD_BYTES;
export const OWN_SERVER = "kedge";
const OUTPUT_END_CHARS = 4096;

/** A known kind of record that lacks the fields it should have is `failed`. */
export type Outcome = keyof Stretch["counts"];

type PromptMarks = Pick<Extract<SessionEvent, { type: "prompt" }>, "source" | "isMidTurn" | "whole">;

/** For clients that join a server's name to its tool's with `_`. Kedge's tools are named by one word. */
export const isOwnTool = (name: string): boolean => new RegExp(`^${OWN_SERVER}_[a-z]+$`).test(name);

const tag = (name: string): string => `(?:<|&(?:amp;)?lt;)${name}(?:>|&(?:amp;)?gt;)`;
const INJECTED_BLOCKS = ["hook_context", "system-reminder", "kedge-memory"].map(
  (name) => new RegExp(`${tag(name)}([^]*?)(?:(${tag(`/${name}`)})|$)`, "g"),
);

/**
 * Removes the context that hooks injected. An unclosed tag is a block cut short if it ends its line, and otherwise a
 * mention.
 */
export function withoutInjected(text: string): string {
  const drop = (block: string, body: string, close?: string): string => (close || /^\r?\n/.test(body) ? "" : block);
  return INJECTED_BLOCKS.reduce((rest, pattern) => rest.replace(pattern, drop), text).trim();
}

function bothEnds(text: string): string {
  if (text.length <= 2 * OUTPUT_END_CHARS) return text;
  // Half a word may be half a secret, which redaction would not know. Half a surrogate pair goes with it.
  const start = text.slice(0, OUTPUT_END_CHARS).replace(/\S{1,512}$/, "");
  const end = text.slice(-OUTPUT_END_CHARS).replace(/^\S{1,512}/, "");
  return `${start}\n…\n${end}`.replace(/\p{Surrogate}/gu, "");
}

function isBinary(text: string): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it finds
  const noise = text.match(/[\x01-\x06\x0e-\x1a\x1c-\x1f\ufffd]/g)?.length ?? 0;
  return text.includes("\0") || noise > 2 + text.length / 20;
}

/** Gathers one stretch, and cleans what every client's records need cleaning of. */
export class Collector {
  readonly events: SessionEvent[] = [];
  readonly counts = { understood: 0, unknown: 0, failed: 0 };
  facts: SessionFacts = {};
  /** When the record that is being read was written. */
  at: string | undefined;
  position: number | undefined;
  /** The folder that the session is in, where its records say. */
  cwd: string | undefined;

  #add(event: SessionEvent): void {
    const { at, cwd, position } = this;
    this.events.push({ ...event, ...(at && { at }), ...(cwd && cwd !== this.facts.cwd && { cwd }), position });
  }

  #absolute(path: string, cwd = this.cwd ?? this.facts.cwd): string {
    if (!cwd || win32.isAbsolute(path) || path.startsWith("file://")) return path;
    return (cwd.startsWith("/") ? posix : win32).join(cwd, path);
  }

  prompt(recorded: string, marks: PromptMarks = {}): void {
    const text = withoutInjected(recorded);
    if (text) this.#add({ type: "prompt", text, ...marks });
  }

  /** A prompt that cannot be read still starts a turn. */
  unreadPrompt(): void {
    this.#add({ type: "prompt", text: "" });
  }

  /** The user went back to before these events. */
  rewind(events: SessionEvent[]): void {
    const undone = events.flatMap((event) =>
      event.type === "prompt" ? { text: event.text, whole: event.whole, at: event.at } : [],
    );
    if (events.some(startsTurn)) this.#add({ type: "rewind", undone });
  }

  reply(recorded: string): void {
    const text = withoutInjected(recorded);
    if (text) this.#add({ type: "reply", text });
  }

  answer(asked: string, recorded: string): void {
    const [question, answer] = [withoutInjected(asked), withoutInjected(recorded)];
    if (question && answer) this.#add({ type: "answer", question, answer });
  }

  plan(recorded: string): void {
    const text = withoutInjected(recorded);
    if (text) this.#add({ type: "plan", text });
  }

  command(text: string, recorded: string, failed: boolean | undefined, folder?: string, shell?: ShellName): void {
    const output = bothEnds(withoutInjected(recorded));
    const cwd = folder ? this.#absolute(folder) : this.cwd;
    const where = { ...(cwd && cwd !== this.facts.cwd && { cwd }), ...(shell && { shell }) };
    this.#add({ type: "command", command: { text, output: isBinary(output) ? "" : output, failed, ...where } });
  }

  edit(path: string, cwd?: string): void {
    this.#add({ type: "edit", path: this.#absolute(path, cwd) });
  }

  read(path: string | undefined): void {
    if (path) this.#add({ type: "read", path: this.#absolute(path) });
  }

  outside(tool: string, server?: string): void {
    this.#add({ type: "outside", tool, ...(server && { server }) });
  }

  stretch(cursor: string, isAtEnd: boolean): Stretch {
    return { events: this.events, facts: this.facts, counts: this.counts, cursor, isAtEnd };
  }
}
