import { z } from 'zod';
import type { JournalState } from '../journal/state.js';
import type { Files } from '../sandbox/files/files.js';
import type { ShowImage } from '../tools/images/show-image.js';
import { encoding, lineRange } from '../tools/read.js';
import { defineTool, failure, success, type Tool, type ToolResult, textResult } from '../tools/tool.js';
import { shorter } from '../util/excerpts.js';

const RESULT_CHARS = 8000;

export const offset = z.number().optional().describe('In characters.');
const INPUTS = {
  read: z.object({ path: z.string(), ...lineRange, encoding }),
  search: z.object({ pattern: z.string(), path: z.string().optional() }),
  output: z.object({ of: z.enum(['command', 'check']), number: z.number(), offset }),
};

/** Gives the image at a path in the audit's copy, if there is one. */
type OwnImage = (path: string) => Promise<Buffer | undefined>;

export const fileTools = (files: Files, workspace: string, showImage: ShowImage, ownImage?: OwnImage): Tool[] => [
  defineTool({
    name: 'read',
    description: 'Read a file of the workspace as it is now, look at an image, or list a folder.',
    input: INPUTS.read,
    async run(input): Promise<ToolResult> {
      const own = await ownImage?.(input.path);
      if (own) return showImage(own, `${input.path}, in the audit's copy,`, input);
      const image = await files.image(input.path, workspace);
      if (image) return showImage(image, input.path, input);
      return textResult(await files.read({ ...input, maxChars: RESULT_CHARS }, workspace));
    },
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
      if (text === undefined) return failure(`There is no ${of} ${number}.`);
      const images = (of === 'command' && offset === 0 && commands.find(number)?.images) || [];
      return { content: [...success(page(text, offset)).content, ...images], isError: false };
    },
  });

export function page(text: string, offset: number): string {
  const start = Math.max(0, offset);
  const cut = `${text.slice(start, start + RESULT_CHARS)}\n[… cut; the next offset is ${start + RESULT_CHARS}]`;
  return shorter(text.slice(start), cut).toWellFormed();
}
