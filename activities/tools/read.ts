import { z } from 'zod';
import type { TurnLog } from '../journal/turn-log.js';
import type { Files } from '../sandbox/files/files.js';
import type { ShowImage } from './images/show-image.js';
import { defineTool, type Tool, textResult } from './tool.js';
import { digestsOf } from './workspace/seen-files.js';

export const path = z.string().min(1).describe("Absolute, or relative to the shell's directory.");

export const encoding = z.string().optional().describe('Only if a result asks for it.');

export const lineRange = {
  offset: z.number().optional().describe('The first line, from 1.'),
  limit: z.number().optional().describe('How many lines.'),
};

export const readTool = (files: Files, turn: Pick<TurnLog, 'cwd'>, showImage: ShowImage): Tool =>
  defineTool({
    name: 'read',
    description:
      'Read a text file, with line numbers, look at an image (PNG, JPEG, GIF or WebP), or list a folder. A long file or tall image is cut, with the offset to go on from.',
    input: z.object({ path, ...lineRange, encoding }),
    async run(input) {
      // The digest is taken first, so that a change during the read counts as unseen.
      const saw = digestsOf([files.sharedPath(input.path, turn.cwd)]);
      const image = await files.image(input.path, turn.cwd);
      const result = image ? await showImage(image, input.path, input) : textResult(await files.read(input, turn.cwd));
      return result.isError ? result : { ...result, saw };
    },
  });
