import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { thisBuild } from '../worker/stack/build.js';
import { COMMANDS, type CommandSpec } from './command-table.js';
import type { Invocation } from './invocation.js';
import { optionsFor } from './settings/flags.js';
import { visible } from './views/visible.js';

const EXAMPLE = `
Example:
  goal start "all of src/legacy uses the v2 client" --check "npm test"

[ID] defaults to the active or newest goal here; a unique prefix will do.
Every command takes -C DIR, to act as if in DIR, and --json.
\`goal COMMAND --help\` lists its other flags; \`goal --version\` gives the version.`;

export function createProgram(): Command {
  const program = new Command('goal')
    .description(
      'Say what "done" means and walk away. Claude works until an independent evaluator agrees, on evidence.',
    )
    .usage('[COMMAND] [FLAGS]')
    .version(thisBuild().version)
    .enablePositionalOptions()
    .helpCommand(false)
    .exitOverride()
    .configureOutput({ outputError: (message, write) => write(reworded(message)) })
    .showHelpAfterError('(--help lists the commands and their flags)')
    .addHelpText('after', EXAMPLE);
  for (const spec of COMMANDS) addCommand(program, spec);
  // Set last, so that the commands do not inherit it.
  program.configureHelp({
    visibleOptions: () => [],
    subcommandTerm: (command) => `${command.name()} ${command.usage().replace(/ ?\[FLAGS\]/, '')}`.trim(),
  });
  addCommonOptions(program)
    .argument('[word...]')
    .action(async (words: string[]) => {
      if (words[0] === 'help')
        return (program.commands.find((command) => command.name() === words[1]) ?? program).help();
      if (words.length > 0) return program.error(await unknownCommand(program, words[0] ?? ''));
      return invoke(program, COMMANDS.find(({ usage }) => usage.startsWith('status')) as CommandSpec);
    });
  return program;
}

function addCommand(program: Command, spec: CommandSpec): void {
  const command = program
    .command(spec.usage)
    .summary(spec.summary)
    .description(spec.details ?? spec.summary)
    .helpGroup(spec.group);
  command
    .usage(`${spec.usage.split(' ').slice(1).join(' ').replace(/[<>]/g, '')} [FLAGS]`.trim())
    .aliases(spec.aliases ?? [])
    .allowExcessArguments(spec.takesMoreWords ?? false);
  for (const [flags, description] of Object.entries(spec.options ?? {})) command.option(flags, description);
  for (const option of optionsFor(spec.settings ?? [], spec.defaults)) command.addOption(option);
  addCommonOptions(command).action(() => invoke(command, spec));
}

function addCommonOptions(command: Command): Command {
  return command.addOption(new Option('-C <DIR>', 'act as if in DIR')).option('--json', 'print JSON');
}

/** Only now is the command's code loaded, so that each pays for its own imports alone. */
async function invoke(command: Command, spec: CommandSpec): Promise<void> {
  const [handler, { openHome }, { realFolder }] = await Promise.all([
    spec.load(),
    import('../activities/store/home.js'),
    import('./goals/workspace.js'),
  ]);
  const options = command.optsWithGlobals<{ C?: string }>();
  const cwd = realFolder(options.C === undefined ? workingFolder() : resolve(options.C));
  const commandNames = [
    'help',
    ...COMMANDS.flatMap(({ usage, aliases = [] }) => [usage.replace(/ .*/, ''), ...aliases]),
  ];
  const invocation = {
    home: openHome(),
    cwd,
    commandNames,
    changesGoal: spec.changesGoal,
    args: command.args,
    options,
  };
  process.exitCode = (await handler(invocation as Invocation<never>)) ?? 0;
}

/** The folder that the user stands in may have been deleted, and they may be about to restore it. */
function workingFolder(): string {
  try {
    return process.cwd();
  } catch {
    return '/';
  }
}

async function unknownCommand({ commands }: Command, word: string): Promise<string> {
  // Of a library in CommonJS, a split bundle gives only the default export.
  const { closest, distance } = (await import('fastest-levenshtein')).default;
  const nearest = closest(
    word,
    commands.map((command) => command.name()),
  );
  const fix =
    distance(word, nearest) <= 2 ? `Did you mean \`goal ${nearest}\`?` : 'To start a goal: goal start "CONDITION"';
  return `error: there is no command "${word}". ${fix}`;
}

function reworded(commanderError: string): string {
  return visible(commanderError)
    .replace(/^error: /, 'goal: ')
    .replace(/(too many arguments for '\w+').*/, '$1. Put a text of several words in quotes.');
}
