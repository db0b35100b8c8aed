// Each row is a path, its text, and its definitions: + exported, - not exported, ~ local.
export const SAMPLES = [
  [
    "declarations.js",
    `function a(x, y = 1, ...z) { function inner() {} const MAX = 2, tmp = 3; }
const b = async ({ p, q: r }, [s]) => {}, c = 5;`,
    ["-function a(x, y, z)", "~function a.inner()", "~value a.MAX = 2", "-function b({p, q}, [s])", "-value c = 5"],
  ],
  [
    "commonjs.js",
    `var dep = require('dep').x;
var app = exports = module.exports = {};
app.use = function use(fn) {};
exports.a = b = function c() {};
module.exports.LIMIT = 5;`,
    ["+value app = {}", "+function app.use(fn)", "+function a()", "+function b()", "+function c()", "+value LIMIT = 5"],
  ],
  [
    "prototype.js",
    `var proto = module.exports = function (options) {};
proto.handle = function (req) {};
function X() {}
X.prototype.y = function (a) {};
X.prototype = { z() {} };`,
    ["+function proto(options)", "+function proto.handle(req)", "-function X()", "-function X.y(a)", "-function X.z()"],
  ],
  [
    "listed.cjs",
    `function a() {}
function b() {}
function c() {}
function d() {}
module.exports = { a, renamed: b, e() {}, size: 1 };
exports.c = c;`,
    ["+function a()", "+function b()", "+function c()", "-function d()", "+function e()", "+value size = 1"],
  ],
  [
    "single.js",
    `class A { static N = 1; #p = 2; constructor(x) {} get g() {} f = (e) => e; }
module.exports = A;`,
    [
      "+class A(x)",
      "+value A.N = 1",
      "-value A.#p = 2",
      "+function A.constructor(x)",
      "+function A.g()",
      "+function A.f(e)",
    ],
  ],
  [
    "settings.mjs",
    `import x from 'x';
const defaults = Object.freeze({ timeout: 5 * 1000, retry: { max: 3, deep: { no: 1 } }, other: x });
use({ no: 1, run() {} });
export { defaults };`,
    [
      "+value defaults = Object.freeze({ timeout: 5 * 1000, retry: { max: 3, deep: { no: 1 } }, other: x })",
      "+value defaults.timeout = 5 * 1000",
      "+value defaults.retry = { max: 3, deep: { no: 1 } }",
      "+value defaults.retry.max = 3",
      "+value defaults.retry.deep = { no: 1 }",
      "-function run()",
    ],
  ],
  [
    "umd.js",
    `(function (root, factory) { root.lib = factory(); })(this, function () { var size = 1; function f() { var no = 2; } });`,
    ["-value root.lib = factory()", "-value size = 1", "-function f()"],
  ],
  ["callback.js", `describe('x', () => { const no = 1; function helper() {} });`, ["~function helper()"]],
  ["default.jsx", `export default function App({ title }) { return <p>{title}</p>; }`, ["+function App({title})"]],
  [
    "types.ts",
    `export interface I { a: { no: 1 }; m(x: number): void }
type T = string;
export enum E { A, B = 2 }
export namespace N { export const v = 1; const w = 2; }
export declare const d: number;`,
    [
      "+type I",
      "+value I.a",
      "+function I.m(x)",
      "-type T",
      "+type E",
      "+value E.A",
      "+value E.B = 2",
      "+type N",
      "+value N.v = 1",
      "-value N.w = 2",
      "+value d",
    ],
  ],
  [
    "overloads.mts",
    `export function f(a: string): void;
export function f(this: Window, a: unknown, b?: number) {}
export abstract class C { constructor(private readonly x: number) {} private p() {} abstract q(): void }`,
    [
      "+function f(a)",
      "+function f(a, b)",
      "+class C(x)",
      "+function C.constructor(x)",
      "-function C.p()",
      "+function C.q()",
    ],
  ],
  ["view.tsx", `export const View = <T,>(props: P<T>) => <div />;`, ["+function View(props)"]],
  [
    "module.py",
    `import os
A = B = 1
x, _y = 2, 3
class C(Base):
    size: int = 4
    def __init__(self, a, /, b: int = 1, *, c, **kw: str):
        self.no = tmp = 1
        LIMIT = 5
    @classmethod
    async def _make(cls, *args):
        def inner(): pass
key = lambda item: item
`,
    [
      "+value A = 1",
      "+value B = 1",
      "+value x = 2",
      "-value _y = 3",
      "+class C(a, b, c, kw)",
      "+value C.size = 4",
      "+function C.__init__(a, b, c, kw)",
      "~value C.__init__.LIMIT = 5",
      "-function C._make(args)",
      "~function C._make.inner()",
      "+function key(item)",
    ],
  ],
  [
    "listed.py",
    `__all__ = ['a']
__all__ += ['_c']
def a(): pass
def b(): pass
def _c(): pass
`,
    ["-value __all__ = ['a']", "+function a()", "-function b()", "+function _c()"],
  ],
  [
    "server.go",
    `package p
const (
  Max = 3
  low, high = 1, 2
)
var Hook = func(a int) {}
type S[T any] struct { Name string; n int }
type R interface { Read([]byte, int) error }
func (s *S[T]) Run(a, b int, rest ...string) { var no int; step := func(i int) {} }
`,
    [
      "+value Max = 3",
      "-value low = 1",
      "-value high = 2",
      "+function Hook(a)",
      "+class S",
      "+value S.Name",
      "-value S.n",
      "+type R",
      "+function R.Read([]byte, int)",
      "+function S.Run(a, b, rest)",
      "~function S.Run.step(i)",
    ],
  ],
  [
    "lib.rs",
    `use a::b;
mod other;
pub const MAX: u8 = 3;
pub struct S<T> { pub a: T, b: u8 }
pub enum E { A = 1, B { x: u8 } }
pub trait Tr { fn t(&self); }
impl<T> S<T> { pub fn new(mut a: T, (x, y): P, &z: &u8) -> Self { let no = 1; } fn own(self: Box<Self>) {} }
impl Tr for m::S<u8> { fn t(&self) {} }
mod tests { pub fn f() {} }
#[macro_export]
macro_rules! m { () => {} }`,
    [
      "+value MAX = 3",
      "+class S",
      "+value S.a",
      "-value S.b",
      "+type E",
      "+value E.A = 1",
      "+value E.B",
      "+value E.B.x",
      "+type Tr",
      "+function Tr.t()",
      "+function S.new(a, [x, y], z)",
      "-function S.own()",
      "+function S.t()",
      "-type tests",
      "-function tests.f()",
      "+function m",
    ],
  ],
  [
    "A.java",
    `import b.C;
public class A { public static final int MAX = 3, MIN = 1; private int n; public A(int n) {} public void f(String a, int... rest) { int no = 1; } void f() {} public enum E { X(1), Y } }
interface I { void m(); }
public record R(int x) {}`,
    [
      "+class A(n)",
      "+value A.MAX = 3",
      "+value A.MIN = 1",
      "-value A.n",
      "+function A.A(n)",
      "+function A.f(a, rest)",
      "-function A.f()",
      "+type A.E",
      "+value A.E.X = (1)",
      "+value A.E.Y",
      "-type I",
      "-function I.m()",
      "+class R(x)",
    ],
  ],
  [
    "A.cs",
    `using B;
namespace N.M;
public class A { public const int Max = 3; int n; public string P { get; set; } = "p"; public A(int n) {} public void F(ref int a, params int[] rest) { var no = 1; void Inner() {} } }
public interface I { void M(); }
enum E { X = 1 }
public record R(int X);`,
    [
      "+class N.M.A(n)",
      "+value N.M.A.Max = 3",
      "-value N.M.A.n",
      '+value N.M.A.P = "p"',
      "+function N.M.A.A(n)",
      "+function N.M.A.F(a, rest)",
      "~function N.M.A.F.Inner()",
      "+type N.M.I",
      "+function N.M.I.M()",
      "-type N.M.E",
      "-value N.M.E.X = 1",
      "+class N.M.R(X)",
    ],
  ],
  [
    "util.c",
    `#include <a.h>
#define MAX 3 // most
#define URL "a://b"
#define MIN(a, b) a
static int count = 0, *p;
int (*hook)(int);
typedef struct { int x; } Point;
enum color { RED = 1 };
char *copy(const char *, int n[], ...);
static void run(void) { int no; }
`,
    [
      "+value MAX = 3",
      '+value URL = "a://b"',
      "+function MIN(a, b)",
      "-value count = 0",
      "-value p",
      "+value hook",
      "+type Point",
      "+value Point.x",
      "+type color",
      "+value color.RED = 1",
      "+function copy(char, n)",
      "-function run()",
    ],
  ],
  [
    "a.cpp",
    `namespace n { template <class T> class A : public B { int hidden = 1; public: A(int x); ~A(); static T &get(const T &t = T()) {} }; }
template <class T> void n::A<T>::put(T &&v) {}
namespace { int secret; }
using Id = int;`,
    [
      "+class n.A(x)",
      "-value n.A.hidden = 1",
      "+function n.A.A(x)",
      "+function n.A.~A()",
      "+function n.A.get(t)",
      "+function n.A.put(v)",
      "-value secret",
      "+type Id",
    ],
  ],
  [
    "a.rb",
    `require 'b'
module M
  MAX = 3
  class N::A < B
    attr_reader :size
    def initialize(a, b = 1, *c, d:, **e, &f)
      no = 1
    end
    private def one; end
    def ok?; end
    private
    def two; end
    def self.make; end
  end
end
`,
    [
      "+type M",
      "+value M.MAX = 3",
      "+class M.N.A(a, b, c, d, e, f)",
      "+value M.N.A.size",
      "+function M.N.A.initialize(a, b, c, d, e, f)",
      "-function M.N.A.one()",
      "+function M.N.A.ok?()",
      "-function M.N.A.two()",
      "+function M.N.A.make()",
    ],
  ],
  [
    "a.php",
    `<?php
namespace App\\Http;
use B;
define('MAX', 3);
class A { const N = 1; private int $n = 2; function __construct(private int $a) {} protected static function f(&$a, ...$rest) { $no = 1; } }
enum E: int { case X = 1; }
$g = fn($x) => $x;
namespace Other;
function h() {}`,
    [
      "+value App.Http.MAX = 3",
      "+class App.Http.A(a)",
      "+value App.Http.A.N = 1",
      "-value App.Http.A.n = 2",
      "+function App.Http.A.__construct(a)",
      "-value App.Http.A.a",
      "-function App.Http.A.f(a, rest)",
      "+type App.Http.E",
      "+value App.Http.E.X = 1",
      "+function App.Http.g(x)",
      "+function Other.h()",
    ],
  ],
  [
    "run.sh",
    `export PORT=80
name=x
NO=1 command
build() { local no=1; OUT=dist; }
function _clean { :; }
`,
    ["+value PORT = 80", "-value name = x", "+function build", "~value build.OUT = dist", "-function _clean"],
  ],
];
