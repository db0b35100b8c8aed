// The commands that write a memory's words: `kedge remember` and `edit`.
import type { Command } from "commander";
import type { Store } from "../../api/store.ts";
import { KedgeError } from "../../model/errors.ts";
import type { Kind } from "../../model/vocabulary.ts";
import { editInEditor } from "../editor.ts";
import type { Invocation, Report } from "../invocation.ts";
import { bodyFrom, collect, dryRunOption, examples, kindOption, listOf, textOf } from "../options.ts";
import { lines, relatedText, repeatedText, savedText } from "../present.ts";
import { type GuardFlags, guardOf, rehearsed } from "./guard-flags.ts";

interface Flags extends GuardFlags {
  title?: string;
  kind?: Kind;
  tag?: string[];
  anchor?: string[];
  paths?: string[];
  share?: boolean;
  consent?: true;
  dryRun?: boolean;
}

const CONSENT_HELP = "record that the person whom it is about has agreed to it";

export function addRemember(program: Command, run: Invocation): void {
  type Own = Flags & {
    key?: string;
    agent?: string;
    supersedes?: string;
    quote?: string;
    personal?: boolean;
    pin?: boolean;
    classification?: "restricted";
  };
  const command = program
    .command("remember")
    .summary("save a memory")
    .description("Save a memory. Secrets are removed first, and the same text is never saved twice.")
    .argument("<text...>", 'what to remember, or "-" to read it from stdin')
    .option("--title <text>", "the default is the first sentence")
    .addOption(kindOption())
    .option("--tag <tag>", "may be repeated", collect)
    .option("--anchor <path[#symbol]>", "tie it to this code too; may be repeated", collect)
    .option("--paths <glob>", "a rule for these files only; may be repeated", collect)
    .option("--guard-command <words>", "a rule that stops this command; may be repeated", collect)
    .option("--guard-path <glob>", "a rule that stops a write to these files; may be repeated", collect)
    .option("--guard-block", "stop the call every time, and not just once")
    .option("--personal", "a rule of yours for every project, which is never shared")
    .option("--pin", "put it into every session's briefing")
    .option("--key <name>", "your name for it; saving the same key again updates it")
    .option("--supersedes <id>", "retire the memory that this one corrects")
    .option("--quote <words>", "from an agent: the sentence that the user typed, which makes it a rule")
    .option("--agent <name>", "label it as coming from this client")
    .option("--share", "mark it as shareable")
    .option("--no-share", "keep it private, whatever the setting share_kinds says")
    .option("--consent", CONSENT_HELP)
    .option("--classification <class>", '"restricted" encrypts it and keeps it out of search')
    .addOption(dryRunOption())
    .allowUnknownOption()
    .action(
      run.action(async (words: string[], given: Own, self: Command) => {
        const { tag, anchor, dryRun, guardCommand, guardPath, guardBlock, ...flags } = given;
        const body = await bodyFrom(textOf(words, self));
        const input = { ...flags, body, tags: tag, anchors: anchor, guard: guardOf(given) };
        const save = async (store: Store): Promise<Report> => {
          const { rehearsal, text } = await rehearsed(run, store, input.guard, dryRun);
          const saved = await store.remember(input, { dryRun });
          return {
            fields: { ...saved, rehearsal, dry_run: dryRun },
            text: () =>
              lines(savedText(saved, dryRun), text, saved.repeated && repeatedText(saved.repeated), relatedText(saved)),
          };
        };
        return flags.supersedes && !flags.personal
          ? run.withHolder(save)
          : run.withStore(save, { create: true, personal: flags.personal });
      }),
    );
  examples(
    command,
    'kedge remember "Money is kept as integer cents, never floats." --kind preference',
    "kedge remember \"Never force-push.\" --guard-command 'git push --force' --guard-command 'git push -f'",
    'kedge remember "Tax is rounded half up." --anchor src/cart.js#total',
    'kedge remember "Staging is eu-west-1." --key staging-region --tag deploy',
  );
}

export function addEdit(program: Command, run: Invocation): void {
  type Own = Omit<Flags, "paths"> & {
    paths?: string[] | false;
    body?: string;
    tags?: false;
    anchors?: false;
    ifHash?: string;
  };
  const command = program
    .command("edit")
    .summary("change a memory")
    .description("Change a memory. With nothing to change given, it opens in your editor.")
    .argument("<id>")
    .argument("[text...]", "the same as --body")
    .option("--body <text>", 'the new text, or "-" to read it from stdin')
    .option("--title <text>")
    .addOption(kindOption())
    .option("--tag <tag>", "replaces the tags; may be repeated", collect)
    .option("--no-tags", "remove all tags")
    .option("--anchor <path[#symbol]>", "replaces the anchors that were given; may be repeated", collect)
    .option("--no-anchors", "remove the anchors that were given")
    .option("--paths <glob>", "replaces the files that a rule holds for; may be repeated", collect)
    .option("--no-paths", "make the rule hold everywhere")
    .option("--guard-command <words>", "replaces the commands that a rule stops; may be repeated", collect)
    .option("--guard-path <glob>", "replaces the files that a rule stops writes to; may be repeated", collect)
    .option("--guard-block", "stop the call every time")
    .option("--no-guard-block", "stop the call once")
    .option("--no-guard", "remove the guard, and keep the rule")
    .option("--share", "mark it as shareable")
    .option("--no-share", "mark it as private")
    .option("--consent", CONSENT_HELP)
    .option("--if-hash <hash>", "refuse unless the memory still has this hash")
    .addOption(dryRunOption())
    .action(
      run.action((id: string, words: string[], flags: Own) =>
        run.withHolder(async (store) => {
          const { title, kind, share, consent, dryRun, ifHash } = flags;
          const text = words.length > 0 ? words.join(" ") : undefined;
          if (text !== undefined && flags.body !== undefined) {
            throw new KedgeError("INVALID_INPUT", "The new text is given twice.", "Give it once, or with --body.");
          }
          const given = text ?? flags.body;
          const body = given && (await bodyFrom(given));
          const input = {
            body,
            title,
            kind,
            share,
            consent,
            tags: listOf(flags.tag, flags.tags),
            anchors: listOf(flags.anchor, flags.anchors),
            paths: flags.paths === false ? [] : flags.paths,
            guard: guardOf(flags),
          };
          const opensEditor = run.isInteractive && Object.values(input).every((value) => value === undefined);
          const before = opensEditor ? await store.show(id, { count: false }) : undefined;
          const trial = await rehearsed(run, store, input.guard, dryRun);
          const saved = before
            ? await editInEditor(before.body, run.env, (body) =>
                store.edit(id, { body, if_hash: before.hash }, { dryRun }),
              )
            : await store.edit(id, { ...input, if_hash: ifHash }, { dryRun });
          return {
            fields: {
              ...saved,
              rehearsal: trial.rehearsal,
              dry_run: dryRun,
              memory: await store.show(id, { count: false }),
            },
            text: () => lines(savedText(saved, dryRun), trial.text),
          };
        }),
      ),
    );
  examples(
    command,
    "kedge edit mem-k3v7q2xw5a",
    'kedge edit mem-k3v7q2xw5a --body "Staging is eu-west-2." --tag deploy',
  );
}
