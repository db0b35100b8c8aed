// Reads the remotes from git's config file, for hooks, which cannot wait for git to start.
import { join } from "node:path";
import { readIfPresent } from "../../platform/durable.ts";

export interface Remote {
  name: string;
  url: string;
}

/** Git doubles each backslash of a Windows path, and quotes a value that holds `#` or `;`. */
const unescaped = (value: string): string => value.trim().replace(/\\(.)|"/g, "$1");

export function remotesIn(commonDir: string): Remote[] {
  const sections = (readIfPresent(join(commonDir, "config"))?.toString() ?? "").split(/^[ \t]{0,40}\[/m);
  return sections.flatMap((section) => {
    const name = /^remote "(.{1,200})"\]/i.exec(section)?.[1];
    return name ? { name, url: unescaped(/^[ \t]{0,40}url {0,40}=(.*)/m.exec(section)?.[1] ?? "") } : [];
  });
}
