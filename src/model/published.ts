/** The folder at the top of a repository that holds its published memories. */
export const PUBLISHED_FOLDER = ".kedge";

export const isPublishedPath = (path: string): boolean => `${path}/`.startsWith(`${PUBLISHED_FOLDER}/`);

/** What is wrong with a file there. It quotes nothing of the file. */
export interface PublishedProblem {
  /** From the top of the repository. */
  file: string;
  /** From 1. */
  line: number;
  /** An `unusable` file is not served. One with a `secret` is served without it, and one with a `warning` as it is. */
  severity: "unusable" | "secret" | "warning";
  message: string;
  remedy: string;
}
