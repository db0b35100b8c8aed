import { Argument, type Command, type Option } from "commander";
import type { Invocation } from "../invocation.ts";
import { examples } from "../options.ts";

/**
 * Each script asks `kedge complete`, so it never falls behind the commands, and offers files where that has nothing.
 */
const SCRIPTS: Record<string, string> = {
  bash: `_kedge() {
  local IFS=$'\\n'
  COMPREPLY=($(kedge complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _kedge kedge`,
  zsh: `_kedge() {
  local -a found
  found=(\${(f)"$(kedge complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _kedge kedge`,
  fish: `function __kedge_complete
  set -l current (commandline -ct)
  kedge complete -- (commandline -opc)[2..] "$current" 2>/dev/null | string match -r '.+'
end
complete -c kedge -f -n '__kedge_complete >/dev/null' -a '(__kedge_complete)'`,
};

function optionsOf(command: Command): Option[] {
  const own = command.options.filter(({ hidden }) => !hidden);
  return command.parent ? [...own, ...optionsOf(command.parent)] : own;
}

/** What the last of these words may become. */
function completions(program: Command, words: string[]): string[] {
  const typed = words.at(-1) ?? "";
  let command = program;
  let awaited: Option | undefined;
  let operands = 0;
  for (const word of words.slice(0, -1)) {
    const subcommand = operands === 0 && command.commands.find((one) => one.name() === word);
    if (awaited) awaited = undefined;
    else if (word === "--") return [];
    else if (word.startsWith("-")) awaited = optionsOf(command).find(({ long, required }) => long === word && required);
    else if (word === "help" && operands === 0) continue;
    else if (subcommand) command = subcommand;
    else operands++;
  }
  const subcommands =
    operands === 0
      ? command
          .createHelp()
          .visibleCommands(command)
          .map((one) => one.name())
      : [];
  const flags = [...optionsOf(command).flatMap(({ long }) => long ?? []), "--help"];
  const values = [...subcommands, ...(command.registeredArguments[operands]?.argChoices ?? [])];
  const choices = awaited ? (awaited.argChoices ?? []) : typed.startsWith("-") ? flags : values;
  return choices.filter((choice) => choice.startsWith(typed));
}

export function addCompletion(program: Command, run: Invocation): void {
  const command = program
    .command("completion")
    .description("print the script that completes commands and options in a shell")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .action(run.action((shell: string) => ({ fields: { script: SCRIPTS[shell] }, text: () => SCRIPTS[shell] ?? "" })));
  examples(
    command,
    'eval "$(kedge completion bash)"   # in ~/.bashrc',
    'eval "$(kedge completion zsh)"    # in ~/.zshrc, after compinit',
    "kedge completion fish | source    # in ~/.config/fish/config.fish",
  );
  program
    .command("complete", { hidden: true })
    .argument("[words...]")
    .action(
      run.action((words: string[]) => {
        const found = completions(program, words);
        return { fields: { completions: found }, text: () => found.join("\n") };
      }),
    );
}
