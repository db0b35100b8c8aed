export const oneLine = (text = "") => text.replace(/\s+/g, " ").trim();

/** On one line, with its middle left out if it is too long. */
export function shorten(text, size) {
  const line = oneLine(text);
  const tail = Math.floor(size / 3);
  return line.length <= size ? line : `${line.slice(0, size - tail)} […] ${line.slice(-tail)}`.toWellFormed();
}

export function ending(text, size) {
  const line = oneLine(text);
  return line.length <= size ? line : `[…] ${line.slice(-size)}`.toWellFormed();
}

export const share = (count, total) =>
  total === 0 ? "none to count" : `${Math.round((100 * count) / total)}% (${count} of ${total})`;

export const shareOf = (items, test) => share(items.filter(test).length, items.length);
