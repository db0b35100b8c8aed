/** With this, hooks, the MCP server and runners do nothing, in any project. */
export const isSwitchedOff = (env: Record<string, string | undefined>): boolean => env.KEDGE === "off";
