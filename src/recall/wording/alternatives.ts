import { lazy } from "../../model/lazy.ts";

/** Each line holds choices of which a project makes one, then the words for the job that they all do. */
const TECHNICAL = `npm pnpm yarn bun: package manager management install dependency script
pip poetry uv pipenv conda: python package manager management install dependency
jest vitest mocha ava jasmine: test runner framework
pytest unittest: test runner framework
rspec minitest: test
cypress playwright selenium: e2e end-to-end browser test
webpack vite rollup parcel: build bundle bundler
prettier biome dprint: format formatter code
black ruff yapf: format formatter python code
maven gradle: build
moment dayjs date-fns luxon: date time handling library
axios fetch ky: http api request call client
requests httpx aiohttp: http call client
redux zustand mobx jotai: state management
prisma drizzle typeorm sequelize: orm database query access
zod yup joi valibot: validation schema
winston pino bunyan: log logger
zap logrus slog zerolog: log logger
tailwind styled-components sass: style css
postgres mysql sqlite mongodb: database
tabs spaces: indent indentation
camelcase snake_case kebab-case pascalcase
cents dollars floats decimal: money integer amount price value string
squash rebase: merge pr
main master develop trunk: branch`;
/** Choices whose names are everyday words too, and so say nothing about what a sentence is about. */
const EVERYDAY = `single double: string
named default
absolute relative
seconds milliseconds
up down even: half
british american: spelling
monday tuesday wednesday thursday friday
english german french spanish portuguese chinese japanese korean vietnamese`;

interface Alternatives {
  names: string;
  job: string[];
  isTechnical: boolean;
}

function entries(lines: string, isTechnical: boolean): [string, Alternatives][] {
  return lines.split("\n").flatMap((line) => {
    const [names = "", job] = line.split(": ");
    const alternatives = { names, job: job?.split(" ") ?? [], isTechnical };
    return names.split(" ").map((name): [string, Alternatives] => [name, alternatives]);
  });
}

const byName = lazy(() => new Map([...entries(TECHNICAL, true), ...entries(EVERYDAY, false)]));

export const alternativesOf = (word: string): Alternatives | undefined => byName().get(word);
