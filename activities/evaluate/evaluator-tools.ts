import type { ToolUseBlockParam } from '@anthropic-ai/sdk/resources/messages';
import { z } from 'zod';
import { oneLine } from '../../workflows/words.js';
import { type Conversation, textOf } from '../journal/conversation.js';
import type { Journal } from '../journal/journal.js';
import type { JournalState } from '../journal/state.js';
import type { Files } from '../sandbox/files/files.js';
import { lineRange } from '../tools/read.js';
import { defineTool, failure, runTool, success, type Tool, textResult } from '../tools/tool.js';
import { asData, shorter } from '../util/excerpts.js';
import { labelled } from './labels.js';

const RESULT_CHARS = 8000;
/** Together with the prompt, this bounds an evaluation at about 30,000 tokens. */
const MAX_CONTEXT_TOKENS = 28_000;

export const offset = z.number().optional().describe('In characters.');
const INPUTS = {
  read: z.object({ path: z.string(), ...lineRange }),
  search: z.object({ pattern: z.string(), path: z.string().optional() }),
  output: z.object({ of: z.enum(['command', 'check']), number: z.number(), offset }),
};

export const fileTools = (files: Files, workspace: string): Tool[] => [
  defineTool({
    name: 'read',
    description: 'Read a file of the workspace as it is now, or list a folder.',
    input: INPUTS.read,
    run: (input) => files.read({ ...input, maxChars: RESULT_CHARS }, workspace).then(textResult),
  }),
  defineTool({
    name: 'search',
    description: "Search the workspace's files for a regular expression.",
    input: INPUTS.search,
    run: (input) => files.search(input, workspace).then(textResult),
  }),
];

export const outputTool = ({ commands, evaluation }: JournalState): Tool =>
  defineTool({
    name: 'output',
    description: 'The output of a command or check that was cut or left out, by its number.',
    input: INPUTS.output,
    async run({ of, number, offset = 0 }) {
      const text = (of === 'command' ? commands.find(number) : evaluation.checks[number - 1])?.output;
      return text === undefined ? failure(`There is no ${of} ${number}.`) : success(page(text, offset));
    },
  });

/** A tool's result is labelled as evidence too. Looking up a stale command's output does not make it current. */
export async function answerToolCall(
  journal: Journal,
  tools: readonly Tool[],
  { id, name, input }: ToolUseBlockParam,
  conversation: Conversation,
): Promise<void> {
  const call = { id, role: 'evaluator' } as const;
  const result =
    conversation.estimatedTokens > MAX_CONTEXT_TOKENS
      ? failure('There is no room to look up more. Answer from what you have seen.')
      : await runTool(tools, name, input, call);
  if ('kind' in result) throw new Error(`The evaluator's ${name} tool cannot wait.`);
  if (result.isError) return journal.append({ type: 'result', ...call, ...failure(asData(textOf(result.content))) });

  const { commands } = journal.state;
  const { of, number } = input as { of?: string; number?: number };
  const command = name === 'output' && of === 'command' ? commands.find(number) : undefined;
  const { text, evidence } = labelled(conversation.evidence.length + 1, {
    title: `read by the evaluator: ${name} ${oneLine(JSON.stringify(input), 200)}`,
    body: page(textOf(result.content), 0, RESULT_CHARS + 200),
    stale: command && commands.staleness(command),
    command: command?.number,
  });
  journal.append({ type: 'result', ...call, ...success(text), evidence });
}

export function page(text: string, offset: number, size = RESULT_CHARS): string {
  const start = Math.max(0, offset);
  const cut = `${text.slice(start, start + size)}\n[… cut; the next offset is ${start + size}]`;
  return shorter(text.slice(start), cut).toWellFormed();
}
