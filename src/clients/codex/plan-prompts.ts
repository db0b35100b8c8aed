/** What the terminal sends when the user accepts the plan that the agent has proposed. */
export const isApproval = (text: string): boolean => text.trim() === "Implement the plan.";

/** The app, and older terminals that start a new thread for the work, send the plan itself. */
export const isPlan = (text: string): boolean =>
  /^(?:PLEASE IMPLEMENT THIS PLAN:\r?\n|A previous agent produced the plan below )/.test(text);
