import type { Handler } from './invocation.js';
import { LOOP_TIME_DAYS, SETTING_NAMES, type SettingName } from './settings/catalog.js';
import type { Defaults } from './settings/flags.js';

export interface CommandSpec {
  usage: string;
  group: string;
  summary: string;
  details?: string;
  aliases?: string[];
  changesGoal?: true;
  /** The command's own flags, with their help. */
  options?: Record<string, string>;
  settings?: readonly SettingName[];
  /** The defaults that the help shows in place of the usual ones. With `kept` it shows none: a goal's own values stay. */
  defaults?: Defaults;
  /** It takes words that its usage does not name. */
  takesMoreWords?: true;
  load(): Promise<Handler>;
}

const CAPS = ['maxTurns', 'maxTime', 'maxCost', 'maxTokens', 'stallAfter'] as const;
/** `amend` and `resume` take every setting but these. */
const FIXED_AT_START: SettingName[] = ['worktree', 'queue', 'mcp'];
const CHANGEABLE = SETTING_NAMES.filter((name) => !FIXED_AT_START.includes(name));
const FOR_GOALS_ONLY: SettingName[] = [
  'check',
  'checkTimeout',
  'protect',
  'maxTurns',
  'stallAfter',
  'evaluatorModel',
  'auditModel',
];

const FOR_LIVE_DEMO: SettingName[] = ['agent', 'model', 'evaluatorModel', 'auditModel', 'effort', 'sandbox'];

const STARTING = {
  '--file <FILE>': 'read it from a file, or from stdin with -',
  '--after <ID>': 'wait until that goal is met, and start from its result',
  '--branch <NAME>': "name the worktree's branch (default: goal/ID)",
  '--wait': 'follow to the end, and exit by how it ended',
  '--detach': 'return at once, even on a terminal',
};

const inGroup = (group: string, specs: Omit<CommandSpec, 'group'>[]): CommandSpec[] =>
  specs.map((spec) => ({ ...spec, group }));

export const COMMANDS: CommandSpec[] = [
  ...inGroup('Commands:', [
    {
      usage: 'start [CONDITION]',
      summary: 'start a goal',
      details:
        'Start a goal: CONDITION says what "done" means. Without --worktree, --queue or --after it replaces the active goal of this workspace.',
      options: STARTING,
      settings: SETTING_NAMES,
      load: async () => (await import('./commands/start.js')).start,
    },
    {
      usage: 'status [ID]',
      summary: 'how it stands, and what you can do next',
      load: async () => (await import('./commands/status.js')).status,
    },
    {
      usage: 'clear [ID]',
      changesGoal: true,
      summary: 'end it now',
      aliases: ['stop', 'off', 'reset', 'none', 'cancel'],
      load: async () => (await import('./commands/clear.js')).clear,
    },
  ]),
  ...inGroup('Follow:', [
    {
      usage: 'list',
      summary: 'what needs you, what runs, what ended lately',
      options: { '--all': 'also goals that ended long ago' },
      load: async () => (await import('./commands/list.js')).list,
    },
    {
      usage: 'watch [ID]',
      summary: 'live view, until it ends or needs you',
      load: async () => (await import('./commands/watch.js')).watch,
    },
    {
      usage: 'logs [ID]',
      summary: 'the transcript',
      options: {
        '-f, --follow': 'keep printing until the goal ends, or the turn of --turn',
        '--turn <N>': 'only turn N; 0 is what came before the first',
        '--tail <N>': 'only the last N lines; with --json, entries',
      },
      load: async () => (await import('./commands/logs.js')).logs,
    },
    {
      usage: 'ui [ID]',
      summary: "open the goal's page in Temporal's web UI",
      load: async () => (await import('./commands/ui.js')).ui,
    },
  ]),
  ...inGroup('Steer:', [
    {
      usage: 'say [ID] [TEXT]',
      changesGoal: true,
      summary: 'answer it, steer it, or reopen it',
      details:
        "Answer a goal, steer it or retry it. An ended goal is reopened, with this shell's key and environment; one that has reached a cap needs a higher one.",
      settings: CAPS,
      defaults: 'kept',
      load: async () => (await import('./commands/say.js')).say,
    },
    {
      usage: 'pause [ID]',
      changesGoal: true,
      summary: 'pause it once the running command is done',
      load: async () => (await import('./commands/pause.js')).pause,
    },
    {
      usage: 'resume [ID]',
      changesGoal: true,
      summary: 'continue a paused, blocked or ended goal',
      details:
        "Continue a paused, blocked or ended goal, with this shell's key and environment. --check replaces its checks; other lists are added to.",
      settings: CHANGEABLE,
      defaults: 'kept',
      load: async () => (await import('./commands/resume.js')).resume,
    },
    {
      usage: 'amend [ID]',
      changesGoal: true,
      summary: 'change the condition, checks, caps or access',
      details:
        'Change a goal. --check replaces its checks; other lists are added to. An ended goal runs again if its condition, checks, protected files or access change.',
      options: {
        '--condition <TEXT>': 'the new condition',
        '--drop-checks': 'remove all checks',
        '--drop-allow': 'empty the allow list',
      },
      // Another agent needs another login, which only `resume` brings.
      settings: CHANGEABLE.filter((name) => name !== 'agent'),
      defaults: 'kept',
      load: async () => (await import('./commands/amend.js')).amend,
    },
    {
      usage: 'approve [ID]',
      changesGoal: true,
      summary: 'let the pending operation run',
      options: { '--always': 'approve this exact command for the rest of the goal' },
      load: async () => (await import('./commands/decide.js')).approve,
    },
    {
      usage: 'deny [ID]',
      changesGoal: true,
      summary: 'refuse the pending operation',
      options: { '--reason <TEXT>': 'tell the model why' },
      load: async () => (await import('./commands/decide.js')).deny,
    },
  ]),
  ...inGroup('Review:', [
    {
      usage: 'diff [ID] [PATH...]',
      summary: 'what changed',
      details:
        'What the goal changed. A PATH is a file, a folder or a quoted glob, relative to the current folder, as in git.',
      options: { '--turn <N>': 'only what turn N changed', '--stat': 'only the files, with their counts of lines' },
      load: async () => (await import('./commands/diff.js')).diff,
    },
    {
      usage: 'restore [ID]',
      changesGoal: true,
      summary: 'put the files back',
      details: 'Take back what the goal changed. Your own work is left alone, and where the two meet, you are asked.',
      options: {
        '--turn <N>': 'as they were after turn N; 0 is the start',
        '--undo': 'reverse the last restore, and then the one before it',
        '--force': 'go ahead over files that have changed since, or on another branch',
        '--copies': 'list your versions that the goal or a restore replaced',
        '--copy <ID>': 'put one of those back',
        '--file <PATH>': 'with --copies or --copy: every saved version of this file',
      },
      load: async () => (await import('./commands/restore.js')).restore,
    },
    {
      usage: 'report [ID]',
      summary: 'a Markdown account, with the evidence',
      load: async () => (await import('./commands/report.js')).report,
    },
    {
      usage: 'verify [ID]',
      summary: 'judge the workspace again now',
      load: async () => (await import('./commands/verify.js')).verify,
    },
  ]),
  ...inGroup('More:', [
    {
      usage: 'loop [PROMPT]',
      summary: 'repeat a prompt, with no finish line',
      details: 'Repeat a prompt: at the interval of --every, or else at a pace that the model picks.',
      options: STARTING,
      settings: SETTING_NAMES.filter((name) => !FOR_GOALS_ONLY.includes(name)),
      defaults: { maxTime: `${LOOP_TIME_DAYS}d` },
      load: async () => (await import('./commands/start.js')).loop,
    },
    {
      usage: 'guard <COMMAND>',
      summary: 'would this command pause? Runs nothing',
      details:
        'Say whether a command would pause here, and why. With `--json -`, answer each {"command"} line of stdin.',
      settings: ['allow'],
      load: async () => (await import('./commands/guard.js')).guard,
    },
    {
      usage: 'demo',
      summary: 'a tour that needs no key; --live tries your model',
      details: 'Run a sample project with a scripted model, or under --live with your own.',
      options: { '--live': 'use your own model, environment and settings, under a $1 cap' },
      settings: FOR_LIVE_DEMO,
      load: async () => (await import('./commands/demo.js')).demo,
    },
  ]),
  ...inGroup('Operate:', [
    {
      usage: 'doctor',
      summary: 'try the set-up, and say how to fix it',
      settings: ['agent', 'model', 'evaluatorModel', 'auditModel'],
      load: async () => (await import('./commands/doctor.js')).doctor,
    },
    {
      usage: 'up',
      summary: 'start the background processes that run goals',
      load: async () => (await import('./commands/stack.js')).up,
    },
    {
      usage: 'down',
      summary: 'stop them; goals are kept',
      load: async () => (await import('./commands/stack.js')).down,
    },
    {
      usage: 'worker',
      summary: 'run them in the foreground',
      load: async () => (await import('./commands/stack.js')).worker,
    },
    {
      usage: 'service <ACTION>',
      summary: 'install or uninstall: run goals after a reboot',
      load: async () => (await import('./commands/stack.js')).service,
    },
    {
      usage: 'completion <SHELL>',
      summary: 'print Tab completion for bash, zsh or fish',
      details:
        'Print a script that completes commands, flags and goal ids. In ~/.bashrc: eval "$(goal completion bash)". In ~/.zshrc: eval "$(goal completion zsh)". For fish: goal completion fish > ~/.config/fish/completions/goal.fish',
      takesMoreWords: true,
      load: async () => (await import('./commands/completion.js')).completion,
    },
    {
      usage: 'prune [ID]',
      summary: "delete ended goals' data",
      details:
        "Delete ended goals' data and worktrees, and the package caches if no goal is active. It says what would go, and asks.",
      options: { '--older-than <D>': 'only goals that ended this long ago', '-y, --yes': 'do not ask' },
      load: async () => (await import('./commands/prune.js')).prune,
    },
  ]),
];
