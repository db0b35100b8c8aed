// The commands that read memories: `kedge recall`, `show`, `list` and `history`.
import { type Command, Option } from "commander";
import type { Store } from "../../api/store.ts";
import type { RecallInput } from "../../model/schemas/memory.ts";
import { isCommitId, RECALL_METHODS } from "../../model/vocabulary.ts";
import { typedWord } from "../../platform/os/typed-word.ts";
import type { Invocation, Report } from "../invocation.ts";
import { collect, examples, textOf, withChoices } from "../options.ts";
import { commitText, historyText, hitsText, lines, listText, memoryText } from "../present.ts";
import { type Filters, withFilters } from "../selection.ts";

const SCREENFUL = 50;

type ReadFlags = Filters & { limit?: number; acrossAgents?: boolean };

const withReadFlags = (command: Command): Command =>
  command
    .option("--limit <count>", "at most this many", Number)
    .option("--across-agents", "from an agent's shell, include other agents' episodes");

export function addRecall(program: Command, run: Invocation): void {
  const command = withFilters(withReadFlags(program.command("recall")))
    .summary("search the memories")
    .description("Search the memories and the commit messages with a question, keywords or identifiers.")
    .argument("<query...>")
    .option("--include-stale", "also show what the code has outgrown")
    .option("--near <path>", "a file in hand: its memories win a tie (repeatable)", collect)
    .option("--explain", "show why each hit ranked where it did")
    .addOption(
      withChoices(new Option("--method <method>", "the default is the best that is installed"), RECALL_METHODS),
    )
    .allowUnknownOption()
    .action(
      run.action(
        async (
          words: string[],
          {
            acrossAgents,
            includeStale,
            ...filters
          }: ReadFlags & Pick<RecallInput, "explain" | "method" | "near"> & { includeStale?: boolean },
          self: Command,
        ) => {
          // A flag that stands alone cannot be a mistyped option: it is what is being looked for.
          const query = words.length === 1 ? words.join("") : textOf(words, self);
          const input = { ...filters, query, across_agents: acrossAgents, include_stale: includeStale };
          const search = async (store: Store): Promise<Report> => {
            const result = await store.recall(input);
            const fellBack = filters.method && filters.method !== result.method;
            const note =
              fellBack && `\nThe ranking is ${result.method}, as ${filters.method} needs \`kedge model install\`.`;
            return { fields: result, text: () => lines(hitsText(result), note) };
          };
          return (await run.withoutStore(search)) ?? run.withStore(search);
        },
      ),
    );
  examples(command, 'kedge recall "how do we round tax?"', "kedge recall user id --agent codex --limit 3");
}

export function addShow(program: Command, run: Invocation): void {
  const command = program
    .command("show")
    .description("print one memory or commit in full")
    .argument("<id>")
    .action(
      run.action(async (id: string) => {
        if (isCommitId(id)) {
          const commit = await run.withStore((store) => store.showCommit(id));
          return { fields: { commit }, text: () => commitText(commit) };
        }
        const show = async (store: Store): Promise<Report> => {
          const memory = await store.show(id);
          return { fields: { memory }, text: () => memoryText(memory) };
        };
        return (await run.withoutStore(show)) ?? run.withHolder(show);
      }),
    );
  examples(command, "kedge show mem-k3v7q2xw5a", "kedge show 4f2a9c1e07b3");
}

export function addList(program: Command, run: Invocation): void {
  const command = withFilters(
    withReadFlags(program.command("list")),
    "stale",
    "lapsed",
    "forgotten",
    "pinned",
    "personal",
  )
    .description("list the memories, newest first")
    .option("--all", "include those that are not active")
    .action(
      run.action(async ({ acrossAgents, ...filters }: ReadFlags & { all?: boolean }) => {
        const isCapped = filters.limit === undefined && !program.opts().json;
        const input = { ...filters, across_agents: acrossAgents, ...(isCapped && { limit: SCREENFUL + 1 }) };
        const list = async (store: Store): Promise<Report> => {
          const memories = await store.list(input);
          const hasMore = isCapped && memories.length > SCREENFUL;
          const text = (): string =>
            lines(
              memories.length > 0 ? listText(hasMore ? memories.slice(0, SCREENFUL) : memories) : "No memories.",
              hasMore && `These are the newest ${SCREENFUL}. Use --limit or --json for more.`,
            );
          return { fields: { memories }, text };
        };
        return (await run.withoutStore(list)) ?? run.withStore(list, { personal: filters.personal });
      }),
    );
  examples(command, "kedge list --kind preference", "kedge list --since 7d --author codex", "kedge list --all --json");
}

export function addHistory(program: Command, run: Invocation): void {
  const command = program
    .command("history")
    .description("list every change to a memory")
    .argument("<id>")
    .action(
      run.action((id: string) =>
        run.withHolder(async (store) => {
          const history = await store.history(id);
          const memory = await store.show(id, { count: false });
          const inGit =
            memory.published && `It is published: see \`git log -p -- ${typedWord(memory.published.file)}\`.`;
          return { fields: { memory, history }, text: () => lines(history.length > 0 && historyText(history), inGit) };
        }),
      ),
    );
  examples(command, "kedge history mem-k3v7q2xw5a");
}
