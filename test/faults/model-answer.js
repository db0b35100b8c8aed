import { expect } from "vitest";

/** The store answers, or refuses, as the model did. A memory that the model has just saved learns its id here. */
export async function expectSameAnswer({ memory: saved, ...expected }, answering) {
  const answer = await answering.catch(({ code, message }) => ({ code, message }));
  expect(answer).toMatchObject(expected);
  expect(answer.code, answer.message).toBe(expected.code);
  if (!saved) return;
  saved.id ??= answer.id;
  expect(answer.id).toBe(saved.id);
}
