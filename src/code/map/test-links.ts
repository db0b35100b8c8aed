import { posix } from "node:path";
import { groupBy } from "../../model/group-by.ts";
import { rulesOf } from "../languages/parse-rules.ts";

const TEST_FOLDER = /^(?:tests?|specs?|__tests__|e2e|.+\.Tests?)$/;
const TEST_NAME = /^test_|[._-](?:test|spec)s?(?=\.\w+$)|(?<=[a-z\d])Tests?(?=\.\w+$)/;
const SUPPORT = /(?:^|\/)(?:_*fixtures?_*|testdata|support|helpers?|__mocks__|conftest|__init__|setup)(?:\/|\.\w+$)/;
/** Folders that say how a project is laid out, not what is in them. */
const LAYOUT_FOLDER = /^(?:\.|src|lib|source|app|main|java|pkg|internal|unit|integration)$/;

const folderNamesOf = (path: string): string[] => posix.dirname(path).split("/");
const inTestFolder = (path: string): boolean => folderNamesOf(path).some((folder) => TEST_FOLDER.test(folder));

export function isTest(path: string): boolean {
  return TEST_NAME.test(posix.basename(path)) || (inTestFolder(path) && !SUPPORT.test(path));
}

/** What `test/unit/cart/` and `src/cart/` have in common. */
const areaOf = (path: string): string[] =>
  folderNamesOf(path).filter((folder) => !TEST_FOLDER.test(folder) && !LAYOUT_FOLDER.test(folder));

const stemOf = (path: string): string =>
  (posix.basename(path).replace(TEST_NAME, "").split(".")[0] ?? "").replace(/[_-]/g, "").toLowerCase();

/** The namesake whose folders are most like the test's, if one stands out and is not in another package. */
function closest(test: string, namesakes: string[]): string | undefined {
  const area = areaOf(test);
  const [best, next] = namesakes
    .map((path) => {
      const own = areaOf(path);
      const shared = own.filter((folder) => area.includes(folder)).length;
      const isBeside = posix.dirname(path) === posix.dirname(test);
      const isElsewhere = shared < area.length && shared < own.length;
      return { path, isElsewhere, distance: isBeside ? -1 : own.length + area.length - 2 * shared };
    })
    .filter(({ isElsewhere }) => !isElsewhere)
    .sort((a, b) => a.distance - b.distance);
  return best?.distance === next?.distance ? undefined : best?.path;
}

/** Tests by the module that they are named after, or failing that by the directory that theirs mirrors. */
export function linkTests(code: string[]): Map<string, string[]> {
  const modules = code.filter((path) => !isTest(path) && !inTestFolder(path));
  const byStem = groupBy(modules, stemOf);
  const byArea = groupBy(modules, (path) => areaOf(path).join("/"));
  const subjectOf = (test: string): string | undefined => {
    const mirrored = byArea.get(areaOf(test).join("/"))?.at(-1);
    return closest(test, byStem.get(stemOf(test)) ?? []) ?? (mirrored && posix.dirname(mirrored));
  };
  const tests = code.filter((path) => isTest(path) && (rulesOf(path)?.testFiles?.test(posix.basename(path)) ?? true));
  return groupBy(tests, subjectOf);
}
