import type { ToolUseBlockParam } from '@anthropic-ai/sdk/resources/messages';
import { z } from 'zod';
import { oneLine } from '../../workflows/words.js';
import type { Thread } from '../journal/thread.js';
import { redactPatch } from '../secrets/patch.js';
import type { Session } from '../session/session.js';
import { lineRange } from '../tools/files.js';
import { defineTool, failure, runTool, success, type Tool } from '../tools/tool.js';
import { exhibit } from './exhibits.js';
import { asData } from './excerpts.js';

const LOOK_UP_CHARS = 8000;
/** Together with the prompt, this bounds an evaluation at about 30,000 tokens. */
const MOST_CONTEXT_TOKENS = 28_000;

const read = defineTool({
  name: 'read',
  description: 'Read a file of the workspace as it is now, or list a folder.',
  input: z.object({ path: z.string(), ...lineRange }),
  run: (input, { session }) => session.files.read({ ...input, maxChars: LOOK_UP_CHARS }, session.terms.workspace),
});

const search = defineTool({
  name: 'search',
  description: "Search the workspace's files for a regular expression.",
  input: z.object({ pattern: z.string(), path: z.string().optional() }),
  run: (input, { session }) => session.files.search(input, session.terms.workspace),
});

const offset = z.number().optional().describe('In characters.');

const diff = defineTool({
  name: 'diff',
  description: "One file's change since the goal began. With no path, the list of changed files.",
  input: z.object({ path: z.string().optional(), offset }),
  async run({ path, offset = 0 }, { session: { snapshots, memory, redact } }) {
    const start = (await snapshots.start()).commit;
    const end = memory.round.checkpoint?.commit ?? start;
    const span = [await snapshots.store.withoutGoal(start, end), end] as const;
    if (path === undefined) {
      const files = await snapshots.store.changes(...span);
      return success(page(files.map((file) => `${file.kind} ${file.path}`).join('\n'), offset));
    }
    const limits = { paths: [path], perFileChars: 1_000_000, totalChars: 1_000_000 };
    const [patch] = await snapshots.store.patches(...span, limits);
    return patch
      ? success(page(redactPatch(patch, redact), offset))
      : failure('That file is not among the changed files.');
  },
});

const output = defineTool({
  name: 'output',
  description: 'The output of a command or check that was cut or left out, by its number.',
  input: z.object({ of: z.enum(['command', 'check']), number: z.number(), offset }),
  async run({ of, number, offset = 0 }, { session: { memory } }) {
    const text = (of === 'command' ? memory.commands.find(number) : memory.round.checks[number - 1])?.output;
    return text === undefined ? failure(`There is no ${of} ${number}.`) : success(page(text, offset));
  },
});

export const LOOK_UPS = [read, search, diff, output];

/** What the evaluator looks up becomes evidence like the rest, and a command's output is as stale as it ever was. */
export async function answerLookUp(
  session: Session,
  tools: readonly Tool[],
  { id, name, input }: ToolUseBlockParam,
  thread: Thread,
): Promise<void> {
  const result =
    thread.estimatedTokens > MOST_CONTEXT_TOKENS
      ? failure('There is no room to look up more. Answer from what you have seen.')
      : await runTool(tools, name, input, { session, id });
  if ('kind' in result) throw new Error(`The evaluator's ${name} tool cannot wait.`);
  const entry = { type: 'result', role: 'evaluator', id, isError: result.isError } as const;
  if (result.isError) return session.journal.append({ ...entry, text: asData(result.text) });

  const { of, number } = input as { of?: string; number?: number };
  const command = name === 'output' && of === 'command' ? session.memory.commands.find(number) : undefined;
  const shown = exhibit(thread.exhibits.length + 1, {
    title: `read by the evaluator: ${name} ${oneLine(JSON.stringify(input), 200)}`,
    body: page(result.text, 0, LOOK_UP_CHARS + 200),
    stale: command && session.memory.commands.staleness(command),
    command: command?.number,
  });
  session.journal.append({ ...entry, text: shown.text, exhibit: shown.exhibit });
}

function page(text: string, offset: number, size = LOOK_UP_CHARS): string {
  const end = Math.max(0, offset) + size;
  return text.slice(end - size, end).toWellFormed() + (end < text.length ? `\n[… cut; the next offset is ${end}]` : '');
}
