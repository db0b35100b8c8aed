import { join, resolve } from "node:path";
import { userHomeOf } from "../../platform/os/home.ts";

/** Where Kedge keeps everything: `$KEDGE_HOME`, or `.kedge` in the user's home. */
export function kedgeHome(env: NodeJS.ProcessEnv): string {
  return resolve(env.KEDGE_HOME || join(userHomeOf(env), ".kedge"));
}

export const STORE_ID = /^[0-9a-f]{16}$/;

/** The root of the one store that holds the owner's rules for every project. It is made by the first save. */
export const personalRoot = (home: string): string => join(home, "personal");

export const storesFolder = (home: string): string => join(home, "stores");
