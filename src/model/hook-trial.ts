// What `status` sends through each hook entry to learn that it starts Kedge. No store is opened for it.
const FIELD = "kedge_trial";

export const TRIAL_PAYLOAD = { [FIELD]: true };

export const isTrial = (payload: object | string): boolean => typeof payload === "object" && FIELD in payload;

/** The Kedge that answered, and the home that it serves. */
export interface TrialAnswer {
  script: string;
  home: string;
}

/** In hex, since PowerShell recodes what passes through it. */
export const trialAnswer = (answer: TrialAnswer): string =>
  `${FIELD}=${Buffer.from(JSON.stringify(answer)).toString("hex")}`;

export function answerIn(output: string): TrialAnswer | undefined {
  const hex = /kedge_trial=([0-9a-f]+)/.exec(output)?.[1];
  return hex ? JSON.parse(Buffer.from(hex, "hex").toString()) : undefined;
}
