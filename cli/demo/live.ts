import { existsSync } from 'node:fs';
import type { Environment } from '../../activities/util/environment.js';
import { dollars } from '../../workflows/words.js';
import type { Flags } from '../settings/catalog.js';
import { configPath } from '../settings/config.js';
import { asTyped } from '../settings/flags.js';
import { visible } from '../views/visible.js';
import type { Stage } from './stage.js';

/** What `goal status --json` says of the sample's goal. */
export interface Ending {
  state: string;
  reason: string | null;
  usage: { costUsd: number; work: { outputTokens: number } };
}

/** With a token cap, a model that has no known price may run. It counts against the dollar at the highest price. */
const CAPS = ['--max-cost', '1', '--max-tokens', '2M', '--max-time', '20m'];
/** Turns off those of the user's settings that would only delay the sample. */
const AT_ONCE = ['--no-worktree', '--no-queue', '--no-ask', '--every', 'none', '--setup', 'none'];
const REACHED_MODEL = ['turn_cap', 'cost_cap', 'stalled', 'impossible'];

export const LIVE_OPENING = `This runs a sample project, which has two failing tests, with your own model,
environment and settings. It is capped at $1, and nothing is kept.
`;

/** The user's environment and config file, with the stage's state folder in place of theirs. */
export function liveEnvironment(usersHome: string, { home, env }: Stage): Environment {
  const config = configPath(usersHome);
  // These would point git at the user's repository.
  const { GIT_DIR: _dir, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, ...own } = process.env;
  return {
    ...own,
    PATH: env.PATH,
    GOAL_HOME: home,
    GOAL_USERS_HOME: usersHome,
    ...(existsSync(config) && { GOAL_CONFIG: config }),
  };
}

export function liveFlags(given: Flags): string[] {
  return [...CAPS, ...AT_ONCE, ...asTyped(given)];
}

/** `ending` is undefined if no goal could be started. */
export function liveClosing(ending: Ending | undefined, flags: Flags = {}): string {
  const again = 'run `goal demo --live` again';
  if (!ending) return `\nYour set-up does not work yet: no goal could start. Fix what is said above, and ${again}.`;
  const { state, reason, usage } = ending;
  const gone = 'The sample and its goal are not kept, so the commands above will not work.';
  if (state === 'met') {
    return `\nYour set-up works: the goal was met, for ${dollars(usage.costUsd)}.\n${gone}
For a goal of your own, run this in your project:

  goal start "<what done means>" ${['--check "<your tests>"', ...asTyped(flags)].join(' ')}`;
  }
  const why = visible(reason ?? state);
  return REACHED_MODEL.includes(state) && usage.work.outputTokens > 0
    ? `\nYour set-up reaches the model, but the model did not meet the goal: ${why}\n${gone}`
    : `\nYour set-up does not work yet: ${why}\nThe sample is not kept, so in place of \`goal resume\`, ${again}.`;
}
