// Walks a syntax tree with a language's rules, and collects the definitions and comments that they find.
import { type MaybeNode, type Node, spanOf, undecoratedStart } from "./nodes.ts";
import type { Definition, Outline, Span } from "./outline.ts";

/** How to parse a language. */
export interface Rules {
  /** The NAME of `wasm/tree-sitter-NAME.wasm` in @vscode/tree-sitter-wasm. */
  grammar: string;
  /** Shared by languages that code moves between, as from JavaScript to TypeScript. */
  family?: string;
  /** The words that come just before a name that is being declared. They tell which files are worth parsing. */
  keywords: string[];
  /** The node types of its comments. */
  commentNodes: string[];
  /** The node types of the decorators, annotations or attributes that a declaration's node may start with. */
  decoratorNodes?: string[];
  /** Whether the top level is public where it does not say. */
  visibleByDefault?: boolean;
  /** For the code map: whether a file with no shebang and no `main` function runs as a program. */
  isProgram?(path: string, text: string): boolean;
  /** For the code map: a pattern whose groups hold lists of the names that a file passes on from other files. */
  reExports?(path: string): RegExp | undefined;
  /** For the code map: the names of test files, if the language's test runners pass over all others. */
  testFiles?: RegExp;
  /** What to do at each type of node. Nodes are visited in the order of their starts, outer ones first. */
  visit: Record<string, (node: Node, walk: Walk) => void>;
}

/** What a rule says of a definition. The walk works out the rest from the scope. */
export interface Found {
  name: string | undefined;
  kind: Definition["kind"];
  /** Containers that the declaration itself names, such as a receiver. */
  owners?: string[] | undefined;
  body?: MaybeNode;
  params?: string[] | undefined;
  value?: MaybeNode;
  /** Whether it is marked as public. It is exported only if its container is too. */
  visible: boolean;
  /** It gives its class its parameters. */
  constructs?: boolean;
  /** It only passes a name on, so it is dropped if the file really defines that name. */
  forwards?: boolean;
}

interface Entry {
  definition: Definition;
  found: Found;
  scope: Scope;
}

interface Scope {
  kind: "namespace" | "class" | "function" | "object";
  end: number;
  containers: string[];
  local: boolean;
  /** The nearest definition around it. */
  owner?: Entry | undefined;
  /** Whether members are public where they do not say. */
  membersVisible: boolean;
  /** How many object literals deep it is. */
  depth: number;
}

type ScopeOptions = Partial<Pick<Scope, "end" | "membersVisible" | "depth">> & { names?: string[] | undefined };

/** Without a bound, the containers of deeply nested text would take quadratic space. */
const MOST_CONTAINERS = 32;

const CONSTANT_CASE = /^_*[A-Z][A-Z\d_]+$/;

/** One pass over a tree. It asks the parser only for the nodes that the rules name. */
export class Walk {
  readonly text: string;
  /** Top-level names that a statement apart from their declaration exports. */
  readonly exports = new Set<string>();
  /** Whether `exports` overrides what declarations say. */
  exportsAreComplete = false;
  scope: Scope = { kind: "namespace", end: Infinity, containers: [], local: false, membersVisible: false, depth: 0 };

  readonly #rules: Rules;
  readonly #outerScopes: Scope[] = [];
  readonly #entries: Entry[] = [];
  readonly #comments: Span[] = [];
  readonly #skipped = new Set<number>();
  readonly #wrappers = new Map<number, Node>();

  constructor(text: string, rules: Rules) {
    this.text = text;
    this.#rules = rules;
  }

  /** Visits the tree, or as much of it as there is time for. */
  run(root: Node, isLate: () => boolean): Outline {
    const rules = this.#rules;
    this.scope.membersVisible = rules.visibleByDefault ?? false;
    for (const node of root.descendantsOfType([...rules.commentNodes, ...Object.keys(rules.visit)])) {
      if (isLate()) return this.#outline(true);
      // A keyword can have the same type as the node that it starts.
      if (!node?.isNamed || this.#skipped.has(node.id)) continue;
      while (node.startIndex >= this.scope.end) this.scope = this.#outerScopes.pop() as Scope;
      const visit = rules.visit[node.type];
      if (visit) visit(node, this);
      else this.comment(spanOf(node));
    }
    return this.#outline(root.hasError);
  }

  comment(span: Span): void {
    this.#comments.push(span);
  }

  /** Leaves out a node that a rule has already dealt with. Its children are still visited. */
  skip(node: Node): void {
    this.#skipped.add(node.id);
  }

  /** Makes the definition at `inner` span `outer`, which holds its keywords. */
  widen(inner: MaybeNode, outer: Node): void {
    if (inner) this.#wrappers.set(inner.id, this.extentOf(outer));
  }

  extentOf(node: Node): Node {
    return this.#wrappers.get(node.id) ?? node;
  }

  define(node: Node, found: Found): Entry | undefined {
    const { name, kind, owners = [], body, params, value } = found;
    const { scope } = this;
    if (!name || (kind === "value" && !this.wantsValue(name))) return undefined;
    const extent = this.extentOf(node);
    const span: Span = [undecoratedStart(extent, this.text, this.#rules.decoratorNodes), extent.endIndex];
    const definition: Definition = {
      name,
      containers: [...scope.containers, ...owners],
      kind,
      span,
      headEnd: body?.startIndex ?? span[1],
      exported: false,
      local: scope.local,
    };
    if (params) definition.params = params;
    if (value) definition.value = spanOf(value);
    const entry = { definition, found, scope };
    this.#entries.push(entry);
    return entry;
  }

  /** Of a function's own variables, only the constants are worth knowing. */
  wantsValue(name: string): boolean {
    return this.scope.kind === "class" || !this.scope.local || CONSTANT_CASE.test(name);
  }

  /** Starts a scope that lasts to the end of the node being visited. */
  enter(node: Node, kind: Scope["kind"], owner?: Entry, options: ScopeOptions = {}): void {
    const outer = this.scope;
    const { end = node.endIndex, membersVisible = true, depth = 0, names = [] } = options;
    const containers = owner
      ? [...owner.definition.containers, owner.definition.name]
      : [...outer.containers, ...names];
    this.#outerScopes.push(outer);
    this.scope = {
      kind,
      end,
      containers: containers.slice(-MOST_CONTAINERS),
      local: outer.local || kind === "function",
      owner: owner ?? outer.owner,
      membersVisible,
      depth,
    };
  }

  /** Defines a function, class or type, and makes it the container of what it holds. */
  open(node: Node, found: Found, options?: ScopeOptions): void {
    this.enter(node, found.kind === "function" ? "function" : "class", this.define(node, found), options);
  }

  #isExported({ definition, found, scope }: Entry): boolean {
    if (definition.local) return false;
    if (scope.owner) return found.visible && scope.owner.definition.exported;
    const listed = this.exports.has(definition.containers[0] ?? definition.name);
    return listed || (found.visible && !this.exportsAreComplete);
  }

  #outline(hasErrors: boolean): Outline {
    const constructed = new Set<Definition>();
    const defined = new Set<string>();
    for (const entry of this.#entries) {
      const { definition, found, scope } = entry;
      definition.exported = this.#isExported(entry);
      if (!found.forwards && !definition.local && definition.containers.length === 0) defined.add(definition.name);
      const owner = scope.kind === "class" ? scope.owner?.definition : undefined;
      if (!found.constructs || owner?.kind !== "class") continue;
      owner.params = constructed.has(owner) ? undefined : definition.params;
      constructed.add(owner);
    }
    const definitions = this.#entries
      .filter(({ found, definition }) => !(found.forwards && defined.has(definition.name)))
      .map(({ definition }) => definition)
      .sort((a, b) => a.span[0] - b.span[0]);
    return { definitions, comments: this.#comments.sort((a, b) => a[0] - b[0]), hasErrors };
  }
}

/** The same rule for several types of node. */
export const each = (types: string[], visit: Rules["visit"][string]): Rules["visit"] =>
  Object.fromEntries(types.map((type) => [type, visit]));

/** The rule for a closure or block that has no name: what it holds is local. */
export const anonymousFunction = (node: Node, walk: Walk): void => walk.enter(node, "function");
