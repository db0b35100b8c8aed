import { posix } from "node:path";
import { isSpecialMethod } from "./truth.js";

const NUMBERS = "no one two three four five six seven eight nine".split(" ");

/** The ways to refer to a definition that leave no doubt which one is meant: a name, and perhaps a file. */
function references(subject, release) {
  const { file, owner, name } = subject;
  const qualified = owner && { name: `${owner}.${name}`, fits: (other) => other.owner === owner };
  const plain = !isSpecialMethod(subject) && { name, fits: () => true };
  const places = [
    { file, fits: (other) => other.file === file },
    { file: posix.basename(file), fits: (other) => posix.basename(other.file) === posix.basename(file) },
    { fits: () => true },
  ];
  return [qualified, plain]
    .filter(Boolean)
    .flatMap((called) =>
      places
        .filter((place) => release.named(name).filter((other) => called.fits(other) && place.fits(other)).length === 1)
        .map((place) => ({ name: called.name, file: place.file })),
    );
}

/** A fact in words, from one of the `templates` of its kind. */
export function writeSentence(fact, release, templates, random) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const { name, file } = pick(references(fact.subject, release).filter((way) => way.file || fact.kind !== "location"));
  const template = pick(templates[fact.kind].filter((text) => text.includes("{file}") === Boolean(file)));
  const code = random() < 0.5 ? (text) => `\`${text}\`` : (text) => text;
  const parentheses = (fact.kind === "call" || fact.kind === "location") && random() < 0.3 ? "()" : "";
  const slots = {
    name: () => code(fact.subject.type === "function" ? name + parentheses : name),
    file: () => (random() < 0.7 ? code(file) : file),
    signature: () => code(`${name}(${fact.params.join(", ")})`),
    tuple: () => code(`(${fact.params.join(", ")})`),
    list: () => new Intl.ListFormat("en-GB").format(fact.params.map(code)),
    count: (noun) => `${pick([NUMBERS[fact.count] ?? fact.count, fact.count])} ${noun}${fact.count === 1 ? "" : "s"}`,
    param: () => code(fact.param),
    value: () => code(fact.subject.text),
    assignment: () => code(`${name} = ${fact.subject.text}`),
    callee: () => code(fact.callee + parentheses),
  };
  return template.replace(/\{(\w+)(?: (\w+))?\}/g, (_, slot, noun) => slots[slot](noun));
}
