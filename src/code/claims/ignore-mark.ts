/** What a writer puts on a line that is right as it is, with or without a reason: in Markdown, or in a shell block. */
export const IGNORE_MARK = /[ \t]{0,40}(?:<!--\s{0,40}kedge-ignore\b(?:[^>]{0,200}-->)?|#[ \t]{0,40}kedge-ignore\b)/g;

export const isIgnoredLine = (line: string): boolean => line.search(IGNORE_MARK) >= 0;
