// `kedge why`, and the text of its answers.
import type { Command } from "commander";
import type { Answer, Telling } from "../../api/why/answer.ts";
import type { Explained } from "../../api/why/why.ts";
import { KedgeError } from "../../model/errors.ts";
import { plural, shorten } from "../../model/text.ts";
import type { Invocation } from "../invocation.ts";
import { examples } from "../options.ts";
import { lines, table } from "../present.ts";
import { SWITCHED_OFF } from "./briefing.ts";

const when = (at: string): string => `${at.slice(0, 10)} ${at.slice(11, 16)} UTC`;

function occasionText({ occasion, words, file }: Telling): string {
  const shared = words.length > 0 ? ` with the words: ${words.join(", ")}` : "";
  return {
    "session-start": "in the briefing",
    "subagent-start": "in a subagent's briefing",
    prompt: `for a prompt${shared}`,
    error: `for an error${shared}`,
    file: `for ${file ?? "one of its files"}`,
    guard: "when its guard stopped a call",
  }[occasion];
}

function answerText({ id, kind, text, reason, said_in: said, told, times_told, steps }: Answer): string {
  const more = times_told - told.length;
  const details = [
    said && `It is in ${said.agent} session ${said.session}${said.at ? `, ${when(said.at)}` : ""}.`,
    reason,
    ...told.map((one) => `Told to ${one.agent} session ${one.session}, ${when(one.at)}, ${occasionText(one)}`),
    more > 0 && `Told ${plural(more, "more time")} in the last 30 days.`,
    ...steps.map(({ to, command }) => `${to.charAt(0).toUpperCase()}${to.slice(1)}: ${command}`),
  ];
  const heading = kind
    ? [id, kind, text].filter(Boolean).join("  ")
    : `No rule or note has ${text ? `this: ${text}` : "it."}`;
  return lines(heading, ...details.map((line) => line && `  ${line}`));
}

function answersText(answers: Answer[]): string {
  const [first = "", ...others] = answers.map(answerText);
  const areOnlyNear = answers[0]?.verdict === "never_captured" && others.length > 0;
  return [first, ...(areOnlyNear ? ["These are only near it:"] : []), ...others].join("\n\n");
}

function sessionText({ client, session, answers }: Explained): string {
  if (!session) return `No ${client} session is known here. \`kedge briefing\` shows what the next will be told.`;
  if (answers.length === 0) return `The latest ${client} session, ${session}, was told no memory.`;
  const row = ({ id, text, told }: Answer): string =>
    lines(table([[id, shorten(text, 100) || "-"]]), ...told.map((one) => `  ${occasionText(one)}`));
  return lines(
    `The latest ${client} session, ${session}, was told:`,
    "",
    ...answers.map(row),
    "",
    "`kedge why ID` says more of one.",
  );
}

export function addWhy(program: Command, run: Invocation): void {
  const command = program
    .command("why")
    .summary("say why an agent was, or was not, told something")
    .description(
      "Say why an agent was, or was not, told something, and which command changes that. With no argument, list what the latest session was told.",
    )
    .argument("[text-or-id...]", "what it should have remembered, a line that it was told, a prompt, or an id")
    .option("--host <client>", "the client to answer for (default: the one last used here)")
    // A line that an agent was told starts with a dash.
    .allowUnknownOption()
    .action(
      run.action(async (words: string[], { host }: { host?: string }) => {
        const unknown = words.find((word) => /^--?[a-z][\w=-]*$/i.test(word));
        if (unknown)
          throw new KedgeError(
            "INVALID_INPUT",
            `Unknown option '${unknown}'.`,
            "Put the text in quotes, or see `kedge why --help`.",
          );
        const subject = words.join(" ").trim();
        const explained = await run.withStore((store) => store.why(subject, { client: host }));
        const text = (): string =>
          lines(
            !explained.enabled && `${SWITCHED_OFF}\n`,
            subject ? answersText(explained.answers) : sessionText(explained),
          );
        return { fields: explained, text };
      }),
    );
  examples(command, 'kedge why "we deploy from the release branch"', "kedge why mem-k3v7q2xw5a", "kedge why");
}
