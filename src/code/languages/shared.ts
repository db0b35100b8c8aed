// What a language's file provides, and the patterns that several languages share.
// Each exports a `Language`, which hooks load, and a function for its `Rules`, which the bundler leaves out of hooks.

/** How to know a language's files, and find their comments and strings without a parser. */
export interface Language {
  /** In lower case, without the dot. */
  extensions: string[];
  /** The programs that a shebang may name, without their version. */
  interpreters: string[];
  /** The source of a regular expression for its comments. */
  comments: string;
  /** The same for strings that may span lines, or null if only strings of one line need to be known. */
  longStrings: string | null;
}

export const SLASH_COMMENTS = /\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|(?<![:\\])\/\/.*/.source;
export const HASH_COMMENTS = /(?<!\S)#.*/.source;
export const TRIPLE_QUOTED = /"""[^"]*(?:""?[^"]+)*"""|'''[^']*(?:''?[^']+)*'''/.source;
/** Only a here-document's opening. `guess.ts` looks for the line that closes it, which a shift such as `1<<BITS` lacks. */
export const HEREDOC = /<<<?[-~]?["']?(?<heredoc>[A-Z]+)\b/.source;
