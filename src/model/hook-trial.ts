// What `status` sends through each hook entry to learn that it starts Kedge. No store is opened for it.
const FIELD = "kedge_trial";

export const TRIAL_PAYLOAD = { [FIELD]: true };

export const isTrial = (payload: object | string): boolean => typeof payload === "object" && FIELD in payload;

/** Escaped to ASCII, since PowerShell recodes what passes through it. */
export const trialAnswer = (script: string): string => `${FIELD}=${encodeURIComponent(script)}`;

/** The Kedge that answered, if one did. */
export function scriptInAnswer(output: string): string | undefined {
  const script = /kedge_trial=([\w%.!~*'()-]+)/.exec(output)?.[1];
  return script && decodeURIComponent(script);
}
