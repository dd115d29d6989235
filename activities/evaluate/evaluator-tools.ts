import { z } from 'zod';
import type { JournalState } from '../journal/state.js';
import type { Files } from '../sandbox/files/files.js';
import { encoding, lineRange } from '../tools/read.js';
import { defineTool, failure, success, type Tool, textResult } from '../tools/tool.js';
import { shorter } from '../util/excerpts.js';

const RESULT_CHARS = 8000;

export const offset = z.number().optional().describe('In characters.');
const INPUTS = {
  read: z.object({ path: z.string(), ...lineRange, encoding }),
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

export function page(text: string, offset: number, size = RESULT_CHARS): string {
  const start = Math.max(0, offset);
  const cut = `${text.slice(start, start + size)}\n[… cut; the next offset is ${start + size}]`;
  return shorter(text.slice(start), cut).toWellFormed();
}
