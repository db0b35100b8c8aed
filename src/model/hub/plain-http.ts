import { KedgeError } from "../errors.ts";

/** `URL` has already turned every other spelling of these addresses into the usual one. */
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export const isLoopback = (url: URL): boolean => LOOPBACK.test(url.hostname);

/** Whether what is sent to this address would cross a network unencrypted. */
export function isPlainHttpOffLoopback(address: string): boolean {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url?.protocol === "http:" && !isLoopback(url);
}

/** `howToInsist` ends the sentence "If you trust every network on the way, …". */
export function refusePlainHttp(address: string, howToInsist: string): void {
  if (!isPlainHttpOffLoopback(address)) return;
  const message = `${new URL(address).origin} is plain HTTP and not on this machine, so anyone on the way could read what is sent. Nothing was sent.`;
  const remedy = `Use an https:// address. If you trust every network on the way, ${howToInsist}.`;
  throw new KedgeError("INVALID_INPUT", message, remedy);
}
