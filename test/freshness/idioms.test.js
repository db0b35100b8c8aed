import { expect, test } from "vitest";
import { createProject } from "./support.js";

const RUBY = `class Cart
  attr_reader :line_items, :owner

  def merge(other)
    dup.merge!(other, true)
  end

  def merge!(other, deep)
    @line_items += other.line_items
  end

  def total
    @total
  end

  def total=(cents)
    @total = cents
  end

  def ready_to_ship?(today)
    today > @paid_on
  end
end
`;
const PHP = `<?php
namespace Shop\\Billing;

class Invoice
{
    private $dueDate;

    public function __construct(private Clock $systemClock) {}

    public function addLine($item)
    {
        return new \\Shop\\Stock\\Line($item);
    }
}
`;
const CSHARP = `static class Money
{
    public static void AddCents(int cents) => total += cents;
    public static bool IsEmpty => false;
    public T ConvertTo<T>(string unit) => default;
    public Unit? BaseUnit
    {
        get { return null; }
    }
}
`;
const RUST = `enum Failure {
    TooDeep { depth: usize },
}
`;

test.each([
  ["cart.rb", RUBY, "`Cart#merge!` takes `other`, `deep`.", "Cart.merge!", ["other, deep)", "other)"]],
  ["cart.rb", RUBY, "`Cart#merge!` is slow.", "Cart.merge!", ["def merge!", "def absorb"]],
  ["cart.rb", RUBY, "`Cart#total=` takes `cents`.", "Cart.total=", ["(cents)", "(cents, tax)"]],
  ["cart.rb", RUBY, "`line_items` is never nil.", "Cart.line_items", [":line_items, ", ""]],
  ["a.rb", "class Shop::Basket\nend\n", "`Shop::Basket` is frozen.", "Shop.Basket", ["Basket", "Bag"]],
  ["a.php", PHP, "`Invoice::$dueDate` is in UTC.", "Shop.Billing.Invoice.dueDate", ["$dueDate", "$due"]],
  ["a.php", PHP, "`$systemClock` is shared.", "Shop.Billing.Invoice.systemClock", ["private Clock", "Clock"]],
  ["a.php", PHP, "`\\Shop\\Billing\\Invoice` is final.", "Shop.Billing.Invoice", ["class Invoice", "class Bill"]],
  ["a.php", PHP, "`addLine` makes a `Shop\\Stock\\Line`.", "Shop.Billing.Invoice.addLine", ["Stock", "Sales"]],
  ["A.cs", CSHARP, "`Money` is not thread-safe.", "Money", ["Money", "Cash"]],
  ["A.cs", CSHARP, "`AddCents` takes `cents`.", "Money.AddCents", ["int cents", "int cents, int tax"]],
  ["A.cs", CSHARP, "`IsEmpty` is `false`.", "Money.IsEmpty", ["false", "true"]],
  ["A.cs", CSHARP, "`ConvertTo` takes `unit`.", "Money.ConvertTo", ["string unit", ""]],
  ["A.cs", CSHARP, "`BaseUnit` is cached.", "Money.BaseUnit", ["BaseUnit", "Base"]],
  ["A.java", "class A {\n  static class Row extends B {}\n}\n", "`Row` is immutable.", "A.Row", ["Row", "Line"]],
  ["A.java", "enum Level {\n  VERY_HIGH(9);\n}\n", "`VERY_HIGH` is 9.", "Level.VERY_HIGH", ["9", "8"]],
  ["a.rs", RUST, "`Failure::TooDeep` is retried.", "Failure.TooDeep", ["TooDeep", "Nested"]],
])("in %s, fact %# is tied to its symbol and goes stale with it", async (path, code, body, symbol, edit) => {
  const { store, write, verdict } = await createProject({ [path]: code });
  const { id, anchors } = await store.remember({ body });
  expect(anchors).toEqual([`${path}#${symbol}`]);
  write({ [path]: `${code}\n` });
  expect((await verdict(id)).freshness).toBe("fresh");
  write({ [path]: code.replace(...edit) });
  expect((await verdict(id)).freshness).toBe("stale");
});

test.each([
  { path: "cart.rb", code: RUBY, symbol: "Cart#ready_to_ship?" },
  { path: "cart.rb", code: RUBY, symbol: "Cart#total=" },
  { path: "a.php", code: PHP, symbol: "Shop\\Billing\\Invoice::$dueDate" },
  { path: "a.js", code: "class Cart {\n  #addLine(item) {\n    return item;\n  }\n}\n", symbol: "Cart.#addLine" },
])("$symbol is followed into another file", async ({ path, code, symbol }) => {
  const { save, write, remove, verdict } = await createProject({ [path]: code });
  const id = await save("Take care.", `${path}#${symbol}`);
  remove(path);
  write({ [`lib/${path}`]: `${code}\n` });
  expect(await verdict(id)).toMatchObject({ freshness: "fresh", reason: expect.stringContaining(`lib/${path}`) });
});

test("a PHP property that moves into the constructor's parameters is still there", async () => {
  const { save, write, verdict } = await createProject({ "a.php": PHP });
  const id = await save("It is in UTC.", "a.php#Invoice.dueDate");
  write({ "a.php": PHP.replace("    private $dueDate;\n", "").replace("(private", "(private $dueDate, private") });
  expect((await verdict(id)).freshness).toBe("fresh");
});

test("a hook does not take a PHP attribute for a comment", async () => {
  const code = "<?php\n#[Route('/cart')]\nfunction show() {}\n";
  const { save, write, hook } = await createProject({ "a.php": code });
  const id = await save("It serves `/cart`.", "a.php");
  write({ "a.php": `${code}\n` });
  const read = { hook_event_name: "PostToolUse", tool_name: "Read", tool_input: { file_path: "a.php" } };
  expect(hook(read).context).toContain(id);
});
