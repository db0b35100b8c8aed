/** With `KEDGE=off`, hooks, the MCP server and runners do nothing, in any project. */
export const isSwitchedOff = (env: Record<string, string | undefined>): boolean => env.KEDGE === "off";

/** `KEDGE_ATTENDED=1` says that a person is behind a session which its client calls headless. */
export const isDeclaredAttended = (env: Record<string, string | undefined>): boolean => env.KEDGE_ATTENDED === "1";
