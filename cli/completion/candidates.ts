import type { Command } from 'commander';
import { AGENTS, EFFORTS } from '../../activities/store/settings.js';
import { attempt } from '../../activities/util/inspect.js';
import { hasEnded } from '../../workflows/state/status.js';
import { oneLine } from '../../workflows/words.js';
import { localStatus } from '../goals/status.js';
import { goalFolders } from '../goals/workspace.js';
import { createProgram } from '../program.js';
import { titleOf } from '../views/parts.js';
import { visible } from '../views/visible.js';
import { SCRIPTS } from './scripts.js';

interface Candidate {
  word: string;
  about: string;
}

/** The values of a flag, or of a command's first argument. */
const CHOICES = new Map<string, readonly string[]>([
  ['--agent', AGENTS],
  ['--effort', EFFORTS],
  ['completion', [...SCRIPTS.keys()]],
  ['service', ['install', 'uninstall']],
]);

/** What the last of these words could become. They are what follows `goal`, up to the cursor. */
export function candidatesFor(words: readonly string[], home: string): Candidate[] {
  const typed = words.at(-1) ?? '';
  const program = createProgram();
  let command = program;
  let [operands, flag]: [number, string | undefined] = [0, undefined];
  for (const word of words.slice(0, -1)) {
    // Bash splits `--after=ID` into three words.
    if (flag) flag = word === '=' ? flag : undefined;
    else if (word.startsWith('-')) flag = takesValue(command, word) ? word : undefined;
    else if (command === program) command = commandNamed(program, word) ?? program;
    else operands++;
  }

  const goals = (): Candidate[] => goalsStartingWith(typed, home);
  const choices = (name: string): Candidate[] => (CHOICES.get(name) ?? []).map((word) => ({ word, about: '' }));
  const all = (): Candidate[] => {
    if (flag) return flag === '--after' ? goals() : choices(flag);
    if (typed.startsWith('-')) return flagsOf(command);
    if (command === program) return program.commands.map((each) => ({ word: each.name(), about: each.summary() }));
    if (operands > 0) return [];
    return command.registeredArguments[0]?.name() === 'ID' ? goals() : choices(command.name());
  };
  return all().filter(({ word }) => word.startsWith(typed));
}

function commandNamed({ commands }: Command, word: string): Command | undefined {
  return commands.find((command) => [command.name(), ...command.aliases()].includes(word));
}

function takesValue({ options }: Command, flag: string): boolean {
  return options.some(({ long, short, required }) => required && (flag === long || flag === short));
}

function flagsOf(command: Command): Candidate[] {
  const shown = command.options.filter(({ hidden }) => !hidden);
  return [
    ...shown.map(({ long, short, description }) => ({ word: long ?? short ?? '', about: description })),
    { word: '--help', about: 'list the flags' },
  ];
}

/** Active goals first, then the newest. */
function goalsStartingWith(prefix: string, home: string): Candidate[] {
  return goalFolders(home)
    .filter(({ id }) => id.startsWith(prefix))
    .flatMap((folder) => attempt(() => localStatus(folder)) ?? [])
    .sort((a, b) => Number(hasEnded(a.state)) - Number(hasEnded(b.state)) || b.startedAt - a.startedAt)
    .map((status) => ({ word: status.id, about: `${status.state}: ${visible(oneLine(titleOf(status), 60))}` }));
}
