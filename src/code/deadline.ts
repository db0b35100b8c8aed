/** Thrown by work on the code whose deadline has passed. Whoever set the deadline catches it. */
export class OutOfTime extends Error {
  constructor() {
    super("There was no time left to read the code.");
  }
}

export function checkDeadline(deadline: number): void {
  if (Date.now() >= deadline) throw new OutOfTime();
}
