import { z } from 'zod';
import { clip } from '../../workflows/words.js';
import type { Journal } from '../journal/journal.js';
import { defineTool, success, type Tool } from './tool.js';

export const endLoopTool = (journal: Journal): Tool =>
  defineTool({
    name: 'end_loop',
    description: 'End the loop for good, when its purpose is served or can no longer be served.',
    input: z.object({ reason: z.string().trim().min(1) }),
    async run({ reason }) {
      journal.append({ type: 'loop_end', reason: clip(reason, 1000) });
      return success('The loop has ended.');
    },
  });
