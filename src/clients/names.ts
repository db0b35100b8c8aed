// To add a client, add its name here. The compiler then names each list in this folder that lacks its part.

/** In the order that help and reports give them. Each is also a folder here, and the `agent` of its memories. */
export const CLIENT_NAMES = ["claude", "codex", "gemini", "opencode", "cursor", "copilot"] as const;

export type ClientName = (typeof CLIENT_NAMES)[number];

export const isClientName = (name: string): name is ClientName => CLIENT_NAMES.includes(name as ClientName);

/** Looks up a name that was typed or stored, and so may be any agent's. */
export const partFor = <Part>(list: Record<ClientName, Part>, name: string): Part | undefined =>
  isClientName(name) ? list[name] : undefined;
