// Decides which stores a hook call concerns. Hooks are installed for every repository, so this must be cheap.

import { join, resolve } from "node:path";
import type { HookSource } from "../capture/sessions/track.ts";
import { CLIENT_HOOKS } from "../clients/hooks.ts";
import { partFor } from "../clients/names.ts";
import { PROFILES } from "../clients/profiles.ts";
import type { Payload } from "../clients/shared/hooks/client-hooks.ts";
import { isWithin } from "../clients/shared/session-log/log-files.ts";
import { lazy } from "../model/lazy.ts";
import { isSwitchedOff } from "../model/switch.ts";
import { localPath } from "../platform/os/paths.ts";
import { findProject, type Project, readRegistry, storesFolder } from "../store/home/index.ts";
import type { HookInput } from "./hook-input.ts";
import { markSession } from "./mark-session.ts";

/** A hook call, for one project where Kedge is on. */
export interface HookCall extends HookSource, HookInput {
  root: string;
  /** The agent is in another repository, so this store only keeps track of the session, and says nothing. */
  isAway?: boolean;
}

interface Admitted {
  calls: HookCall[];
  /** Kedge has been switched off here, and the session is marked for that. */
  isMarked: boolean;
  /** The session may have worked in further projects, which only its session log can tell. */
  mayHaveVisited: boolean;
}

/** The folders that the session was opened in. Another client's variable would only be inherited. */
function sessionFolders(client: string, payload: Payload, env: NodeJS.ProcessEnv): string[] {
  const { projectVariable, projectsField } = partFor(PROFILES, client)?.hook ?? {};
  const listed = projectsField && payload[projectsField];
  const folders = Array.isArray(listed) ? listed : [projectVariable && env[projectVariable]];
  return folders.filter((folder) => typeof folder === "string" && folder !== "").map((folder) => localPath(folder));
}

function markOff({ client, event }: HookInput, folder: string): void {
  const hooks = partFor(CLIENT_HOOKS, client);
  if (hooks && event) markSession(folder, hooks, event, "off");
}

/** One call for each store that is on, in order. In one that has been switched off, the session is marked. */
function callsFor(input: HookInput, projects: Project[], cwd?: string): HookCall[] {
  return projects.flatMap((project, index) => {
    const { pointer } = project;
    if (!pointer || projects.findIndex((other) => other.pointer?.store === pointer.store) < index) return [];
    if (!pointer.enabled) markOff(input, join(input.home, "state", pointer.store));
    const root = join(storesFolder(input.home), pointer.store);
    return pointer.enabled ? { ...input, project, root, cwd: cwd ?? project.top } : [];
  });
}

function isAboveProject(folder: string, home: string): boolean {
  const { repositories, folders } = readRegistry(home);
  return [...repositories, ...Object.keys(folders)].some((path) => isWithin([folder], path));
}

/** Capture reads the log, and where Kedge is switched off its size marks the end of what must never be read. */
function awaitLog({ client, event, payload }: HookInput): void {
  if (event?.kind === "turn-end" && event.transcript)
    partFor(CLIENT_HOOKS, client)?.awaitLog?.(event.transcript, payload as Payload);
}

export function admit(input: HookInput): Admitted {
  const { client, home, userHome, env, named, event } = input;
  if (isSwitchedOff(env)) {
    awaitLog(input);
    markOff(input, home);
    return { calls: [], isMarked: true, mayHaveVisited: false };
  }
  const fields = typeof input.payload === "string" ? {} : input.payload;
  const folders = sessionFolders(client, fields, env);
  const opened = folders.map((folder) => findProject(folder, home, userHome));
  // A client may start hooks in its own folder, name none on most events, and have several open.
  const main = opened.findIndex(({ pointer }) => opened.length === 1 || pointer?.enabled);
  const cwd = (typeof fields.cwd === "string" && localPath(fields.cwd)) || folders[main] || process.cwd();
  const here = opened[folders.indexOf(cwd)] ?? findProject(cwd, home, userHome);
  const own = opened[main] ?? here;
  const isKnown = [here, ...opened].some(({ pointer }) => pointer);
  const isAbove = lazy(() => isAboveProject(own.top, home));
  if (named || isKnown || isAbove()) awaitLog(input);
  if (named) {
    const project = own.pointer && own.pointer.store !== here.pointer?.store ? own : here;
    return { calls: [{ ...input, project, cwd, root: resolve(named) }], isMarked: false, mayHaveVisited: false };
  }
  // A folder that is no project, such as /tmp, is not elsewhere. A new context gets its session's rules anywhere.
  const isElsewhere = (here.git || here.pointer) && event?.kind !== "session-start" && event?.kind !== "subagent-start";
  const calls = callsFor(input, [here, own, ...opened], cwd).map((call, index) => ({
    ...call,
    isVisitor: call.project.pointer?.store !== own.pointer?.store,
    isAway: index > 0 || (call.project !== here && Boolean(isElsewhere)),
  }));
  return {
    // A hook prints one answer. Any store may stop a call, so the one that may also give context goes last.
    calls: event?.kind === "before-tool" ? calls.reverse() : calls,
    isMarked: isKnown && calls.length === 0,
    mayHaveVisited: calls.length > 0 || isAbove(),
  };
}

/** The calls for the projects that a turn has worked in, apart from those that have been made. */
export function admitVisited(input: HookInput, visited: Project[], made: HookCall[]): HookCall[] {
  const isNew = ({ pointer }: Project) => !made.some(({ project }) => project.pointer?.store === pointer?.store);
  return callsFor(input, visited.filter(isNew)).map((call) => ({ ...call, isVisitor: true, isAway: true }));
}
