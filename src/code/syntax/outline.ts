/** Offsets into a file's text, in UTF-16 units; the end is exclusive. */
export type Span = [start: number, end: number];

/** Something that a file declares. */
export interface Definition {
  name: string;
  /** The names around it, outermost first: its class, receiver, object, namespace or enclosing function. */
  containers: string[];
  /** `value` covers constants, variables, fields, enum members and macros without parameters. */
  kind: "function" | "class" | "type" | "value";
  /** All of it, from its modifiers on, without decorators or a comment before it. */
  span: Span;
  /** Where its head ends and its body starts. For a value, a type alias or a prototype, the end of `span`. */
  headEnd: number;
  /** A function's parameter names in order, and a class's if it has one constructor. */
  params?: string[] | undefined;
  /** The expression that a value is given. */
  value?: Span | undefined;
  /** Visible outside its file, by the language's own rule. A member is never more public than its container. */
  exported: boolean;
  /** Declared inside a function's body. */
  local: boolean;
}

export interface Outline {
  /** In the order of their starts. */
  definitions: Definition[];
  /** Comments and docstrings, in order. */
  comments: Span[];
  /** The parser met text that it could not read, so a definition may be missing. */
  hasErrors: boolean;
}
