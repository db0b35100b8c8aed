/** What the Build button sends, after the plan's title. */
export const isApproval = (text: string): boolean =>
  /^Implement the plan as specified, it is attached for your reference\./m.test(text);
