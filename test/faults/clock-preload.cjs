// Sets the clock back by the milliseconds in the file SET_BACK.
// Given in NODE_OPTIONS, it also reaches a refresh that a hook starts.
const { readFileSync } = require("node:fs");

const RealDate = Date;
const now = () => RealDate.now() - Number(readFileSync(process.env.SET_BACK, "utf8"));

globalThis.Date = new Proxy(RealDate, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
  get: (target, name) => (name === "now" ? now : target[name]),
});
