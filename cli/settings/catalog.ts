import { DEFAULT_MAX_TMP_GB } from '../../activities/sandbox/shell/limits.js';

interface Setting {
  /** The value's name in the help. A switch has none. */
  value?: string;
  help: string;
  /** As a user would type it. */
  default?: string;
  repeats?: true;
}

/** Each setting is a flag (`--max-turns`), a config key (`max_turns`) and, unless it repeats, a variable (`GOAL_MAX_TURNS`). */
export const SETTINGS = {
  check: { value: 'CMD', repeats: true, help: 'must exit 0; run after each turn' },
  checkTimeout: { value: 'D', default: '30m', help: 'time limit of each check' },
  protect: { value: 'GLOB', repeats: true, help: 'files that must end as they began' },
  worktree: { default: 'false', help: 'work on a branch of its own, in a new git worktree' },
  queue: { default: 'false', help: "as --worktree, but wait for the repository's earlier goals" },
  setup: {
    value: 'CMD',
    help: 'run first, in the sandbox, or none (default in a worktree: the install for its lock file)',
  },
  maxTurns: { value: 'N', default: '25', help: 'turn cap, or none' },
  maxTime: { value: 'D', default: '12h', help: 'time cap, or none' },
  maxCost: { value: 'USD', default: '$50', help: 'cost cap, or none' },
  maxTokens: { value: 'N', help: 'token cap, for a model with no known price' },
  stallAfter: { value: 'N', default: '4', help: 'turns with no progress that end it, or none' },
  every: { value: 'D', help: 'least time between the starts of two turns' },
  agent: { value: 'NAME', default: 'builtin', help: 'claude to use your own Claude Code, with no key' },
  model: { value: 'NAME', default: 'claude-opus-5-6', help: 'the working model' },
  evaluatorModel: { value: 'NAME', default: 'claude-haiku-5-5', help: 'the judging model' },
  auditModel: { value: 'NAME', help: 'the model that audits before "met", or none (default: the working model)' },
  effort: { value: 'LEVEL', help: 'low, medium, high, xhigh or max' },
  compactAt: { value: 'N', default: '150k', help: 'context size, in tokens, at which to summarise' },
  allow: { value: 'PATTERN', repeats: true, help: 'approve ahead, as "git push *"' },
  mcp: { value: 'NAME', repeats: true, help: 'turn on an MCP server' },
  env: { value: 'NAME', repeats: true, help: 'let a secret variable into the sandbox' },
  read: { value: 'PATH', repeats: true, help: 'let commands read a hidden path' },
  write: { value: 'PATH', repeats: true, help: 'let commands write to a folder or socket' },
  ask: { default: 'false', help: 'ask before every command and edit' },
  unattended: { default: 'false', help: 'have the model finish all else before it waits for you' },
  network: { default: 'true', help: 'cut the network' },
  sandbox: { default: 'true', help: 'run without the sandbox; risky commands still pause' },
  maxMemory: { value: 'SIZE', help: "memory of all its commands, or none (default: half of the machine's)" },
  maxTmp: { value: 'SIZE', default: `${DEFAULT_MAX_TMP_GB}GB`, help: 'size of its private /tmp, or none' },
  notify: { value: 'CMD', help: 'run, with the status JSON on stdin, when it ends or needs you' },
} as const satisfies Record<string, Setting>;

/** A loop's default for `maxTime`. */
export const LOOP_TIME_DAYS = 7;

export type SettingName = keyof typeof SETTINGS;

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

/** Settings as they were typed. */
export type Flags = Partial<Record<SettingName, string | string[] | boolean>>;

export const settingOf = (name: SettingName): Setting => SETTINGS[name];

export const keyOf = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
export const flagOf = (name: SettingName): string => `--${keyOf(name).replaceAll('_', '-')}`;
export const variableOf = (name: SettingName): string => `GOAL_${keyOf(name).toUpperCase()}`;
