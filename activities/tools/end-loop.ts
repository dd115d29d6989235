import { z } from 'zod';
import { clip } from '../../workflows/words.js';
import { defineTool, success } from './tool.js';

export const endLoop = defineTool({
  name: 'end_loop',
  description: 'End the loop for good, when its purpose is served or can no longer be served.',
  input: z.object({ reason: z.string().trim().min(1) }),
  async run({ reason }, { session }) {
    session.journal.append({ type: 'loop_end', reason: clip(reason, 1000) });
    return success('The loop has ended.');
  },
});
