/** A longer line is data or generated. */
export const LINE_CHARS = 200;

/** A constant, or anything that is set to a number. Files of settings have these too. */
export const SETTING =
  /^\s*(?:[\w<>[\]]+ ){0,5}["']?(?:([A-Z][A-Z\d_]{2,})["']? *[:=]|([a-zA-Z][\w-]{3,})["']? *[:=] *\d[\d_.]*[,;]?$)/;
/** A number, a product such as `5 * MINUTE`, or a truth value. A string is never read, since it may be a secret. */
const VALUE = /[^=!<>+*/-]= ?(?:(-?\d\w{0,19}(?:\.\w{1,19})?(?: ?\* ?[\w.]{1,20}){0,3})|(true|false))[,;]?$/i;
const COMMENT = / (?:\/\/|#|\/\*).*/;

export interface Setting {
  name: string;
  value: string;
}

export function settingIn(line: string): Setting | undefined {
  if (line.length > LINE_CHARS) return undefined;
  const code = line.replace(COMMENT, "").trimEnd();
  const name = SETTING.exec(code)?.findLast(Boolean);
  if (!name) return undefined;
  const value = VALUE.exec(code.includes("=") ? code : code.replace(":", "="))?.findLast(Boolean);
  return value === undefined ? undefined : { name, value };
}

export const isSameValue = (a: string, b: string): boolean => a.replace(/[ _]/g, "") === b.replace(/[ _]/g, "");

/** Undefined unless the file sets the name just once, since otherwise there is no telling which is meant. */
export function valueIn(text: string, name: string): string | undefined {
  const values: string[] = [];
  for (let at = text.indexOf(name), end = 0; at >= 0 && values.length < 2; at = text.indexOf(name, end)) {
    end = text.indexOf("\n", at) + 1 || text.length;
    const setting = settingIn(text.slice(text.lastIndexOf("\n", at) + 1, end));
    if (setting?.name === name) values.push(setting.value);
  }
  return values.length === 1 ? values[0] : undefined;
}
