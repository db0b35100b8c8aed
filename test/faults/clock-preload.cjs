// Sets the clock back by SET_BACK_MS. Given in NODE_OPTIONS, it also reaches a refresh that a hook starts.
const RealDate = Date;
const now = () => RealDate.now() - Number(process.env.SET_BACK_MS);

globalThis.Date = new Proxy(RealDate, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
  get: (target, name) => (name === "now" ? now : target[name]),
});
