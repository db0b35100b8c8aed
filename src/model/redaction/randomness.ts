// Tells what a generator made from words and names in code.

/** For each letter from a to z, those that commonly follow it in English and in identifiers: two pairs in five. */
const NEXT_LETTERS =
  "bcdfgiklmnprstuvwxy abeijlorsuy acehiklorstuy abdegilorsu abcdefgilmnopqrstuvwxy aefilortuy aeghilnorsu aeiortu abcdefglmnoprstvxz aeosu aeis adeilostuvy abeimopsu acdefgiklnorstuvy abcdfgijklmnoprstuvwx aehiloprstu u acdefgiklmnoprstuvy acehiklmopstuwy acehiloprstuy abcdefgilmnprst aeio adehinors ceipt imnpst aeio".split(
    " ",
  );

const isDigit = (char: string): boolean => char <= "9";
const isUpper = (char: string): boolean => char >= "A" && char <= "Z";

/** Whether a word or a number could go on from `pair`'s first character to its second. */
function continues(earlier: string, first: string, second: string): boolean {
  if (isDigit(first) || isDigit(second)) return isDigit(first) && isDigit(second);
  if (isUpper(second) ? !isUpper(first) : isUpper(first) && isUpper(earlier)) return false;
  return NEXT_LETTERS[first.toLowerCase().charCodeAt(0) - 97]?.includes(second.toLowerCase()) ?? false;
}

/** The share of neighbouring letters and digits at which a word would have to end: about 0.2 in names, 0.75 in random text. */
export function randomness(text: string): number {
  let pairs = 0;
  let breaks = 0;
  for (const run of text.match(/[A-Za-z\d]{2,}/g) ?? []) {
    for (let at = 1; at < run.length; at++, pairs++) {
      if (!continues(run.charAt(at - 2), run.charAt(at - 1), run.charAt(at))) breaks++;
    }
  }
  return pairs === 0 ? 0 : breaks / pairs;
}
