import { relative } from 'node:path';
import { loadAtStart } from '../../activities/sandbox/instructions/load.js';
import { layoutOf } from '../../activities/sandbox/shell/layout.js';
import { redactFields } from '../../activities/sandbox/secrets/redact.js';
import { withheldFiles } from '../../activities/sandbox/secrets/withheld.js';
import { readSettings } from '../../activities/store/actions.js';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { placeInQueue, type QueuePlace } from '../../activities/store/queue-place.js';
import { redactorFor, strictly } from '../../activities/store/redactors.js';
import { sandboxPolicyOf } from '../../activities/store/sandbox-policy.js';
import { type Settings, setupOf } from '../../activities/store/settings.js';
import { dollars, oneLine, some } from '../../workflows/words.js';
import { goalIn } from '../goals/status.js';
import { PROJECT_FILE } from '../settings/config.js';
import type { McpChoice } from '../settings/mcp/choose.js';
import type { SettingValues } from '../settings/parse.js';
import { type InstructionsSummary, instructionWarnings, loadedText, summaryOf } from './instructions.js';
import { mcpJson, mcpText, mcpWarnings } from './mcp.js';
import { capsText, paintState, placeText } from './parts.js';
import { paint, print, remark, rows } from './terminal.js';
import { visible } from './visible.js';

/** What commands do not get. Paths start at the workspace. */
interface Withheld {
  variables: string[];
  files: { path: string; names: string[] }[];
}

/** What `start` tells of a new goal, beside its status. */
interface Introduction {
  writable: string[];
  withheld: Withheld;
  instructions: InstructionsSummary;
  setup: string | null;
  copied: string[];
  project: SettingValues;
  queue: QueuePlace | null;
}

/** Prints it as text, unless the caller is to print it as JSON. Warnings go to stderr in either case. */
export async function introduce(
  folder: GoalFolder,
  project: SettingValues,
  mcp: McpChoice,
  { json, wait }: { json?: boolean; wait?: boolean },
): Promise<Introduction & { mcp: object }> {
  const settings = readSettings(folder.path);
  const introduction = await introductionOf(folder, settings, project);
  for (const warning of [...mcpWarnings(mcp, settings.allow), ...instructionWarnings(introduction.instructions)])
    remark(warning, 'yellow');
  if (!json) print(introductionText(folder, settings, introduction, mcp));
  else if (wait) {
    // The events of `--wait` have no place for these.
    for (const line of fileLines(introduction.withheld.files)) remark(`Withheld from commands: ${visible(line)}`);
    if (mcpText(mcp, settings.allow)) remark(`MCP: ${mcpText(mcp, settings.allow)}`);
  }
  return { ...introduction, mcp: mcpJson(mcp) };
}

async function introductionOf(folder: GoalFolder, settings: Settings, project: SettingValues): Promise<Introduction> {
  const queue = settings.queue || settings.after ? placeInQueue(folder, goalIn(folder)) : null;
  const policy = sandboxPolicyOf(folder, settings, process.env);
  const { writable, withheld: variables } = layoutOf(policy);
  const found = await withheldFiles(policy);
  const files = found.map(({ file, names }) => ({ path: relative(settings.workspace, file.path), names }));
  for (const line of settings.sandbox ? [] : fileLines(files))
    remark(`Without the sandbox, commands can read ${visible(line)}. Their output is still redacted.`, 'yellow');
  const withheld = { variables, files: settings.sandbox ? files : [] };
  const shown = redactFields({ setup: setupOf(settings) ?? null, project }, strictly(redactorFor(folder)));
  const instructions = summaryOf(await loadAtStart(policy), settings.workspace);
  return { writable, withheld, instructions, ...shown, copied: folder.readWorktree().copied, queue };
}

function fileLines(files: Withheld['files']): string[] {
  return files.map(({ path, names }) => `${some(names, 20)} in ${path}`);
}

function introductionText(
  folder: GoalFolder,
  settings: Settings,
  { writable, withheld, instructions, setup, copied, project, queue }: Introduction,
  mcp: McpChoice,
): string {
  const redact = strictly(redactorFor(folder));
  const { worktree, after } = settings;
  const isWaiting = queue !== null && queue.place > 1;
  const origin = after ?? worktree?.baseBranch ?? worktree?.base.slice(0, 10);
  const fromProject = Object.entries(project).flatMap(([key, value]) =>
    [value ?? 'none'].flat().map((each) => `${key}: ${each}`),
  );
  const secrets = [some(withheld.variables, 20), ...fileLines(withheld.files)].filter(Boolean).join('\n');
  const hasCriteria = settings.kind === 'goal' && settings.condition !== '';
  return rows(
    [
      settings.kind === 'goal' ? 'Goal' : 'Loop',
      `${folder.id}  ${paintState('working', isWaiting ? 'queued' : 'started')}`,
    ],
    [settings.kind === 'goal' ? 'Condition' : 'Prompt', visible(oneLine(redact(settings.condition), 200))],
    ['Branch', worktree && visible(`${worktree.branch}, from ${after ? 'the result of ' : ''}${origin}`)],
    ['Queue', queue && `${placeText(queue)}. ${costText(queue)}`],
    [
      'Agent',
      settings.agent === 'claude' && 'your Claude Code. Costs are at list prices, and one request can go over the cap',
    ],
    ['Caps', capsText(settings.caps)],
    [PROJECT_FILE, visible(fromProject.join('\n'))],
    [
      'Set-up',
      visible(
        setup ?? (worktree && settings.setup === undefined ? 'none: there is no lock file. --setup CMD gives one' : ''),
      ),
    ],
    ['Copied', visible(some(copied, 8))],
    ['Writable', settings.sandbox ? visible(writable.join('\n')) : paint('yellow', 'everything: there is no sandbox')],
    ['Withheld', secrets && `from its commands: ${visible(secrets)}`],
    ['Loaded', loadedText(instructions)],
    ['MCP', mcpText(mcp, settings.allow)],
    ['Allowed', visible(settings.allow.map(redact).join('\n'))],
    ['Protected', visible(settings.protect.join('\n'))],
    ['Criteria', isWaiting && hasCriteria && paint('dim', 'drawn from your words when it begins')],
  );
}

function costText({ maxCostUsd }: QueuePlace): string {
  return maxCostUsd === null
    ? 'A goal in the queue has no cost cap.'
    : `The queue can cost at most ${dollars(maxCostUsd)}.`;
}
