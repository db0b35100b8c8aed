// Makes the hooks of one process share their syntax trees. A tree depends only on its grammar and text,
// and parsing the same few files at each turn's end is otherwise most of a replay's time.
const { createRequire } = require("node:module");
const v8 = require("node:v8");

const MOST_TREES = 200;

module.exports = function parseOnce(kedge) {
  const { Parser } = createRequire(kedge)("@vscode/tree-sitter-wasm");
  const { parse } = Parser.prototype;
  const trees = new Map();

  // Kedge keeps V8 from optimizing the parser, which pays only in a process that ends soon.
  v8.setFlagsFromString = () => {};

  Parser.prototype.parse = function (text, ...rest) {
    const key = `${this.language[0]} ${text}`;
    const tree = trees.get(key) ?? parse.call(this, text, ...rest);
    if (!tree) return tree;
    trees.delete(key);
    trees.set(key, tree);
    if (trees.size > MOST_TREES) {
      const [[oldest, unused]] = trees;
      trees.delete(oldest);
      unused.delete();
    }
    return tree.copy();
  };
};
