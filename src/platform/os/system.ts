import { existsSync } from "node:fs";

export const IS_WINDOWS = process.platform === "win32";

/** What a native binary must have been built for, such as `darwin-arm64` or `linux-x64-musl`. */
export const systemName = (): string =>
  `${process.platform}-${process.arch}${existsSync("/etc/alpine-release") ? "-musl" : ""}`;

/** Windows ignores the case of a variable's name, but a copy of `process.env` does not: PATH is usually `Path`. */
export function variableName(env: NodeJS.ProcessEnv, name: string): string {
  return IS_WINDOWS && !(name in env) ? (Object.keys(env).find((key) => key.toUpperCase() === name) ?? name) : name;
}

export const variable = (env: NodeJS.ProcessEnv, name: string): string | undefined => env[variableName(env, name)];

/** One of Windows' own programs, such as `cmd.exe`, whatever PATH says. */
export const windowsProgram = (name: string): string => `${process.env.SystemRoot ?? "C:\\Windows"}\\System32\\${name}`;
