import { z } from 'zod';
import type { ChangeFile } from './change-file.js';
import { encoding, path } from './read.js';
import { defineTool, type Tool } from './tool.js';

export const editTool = (changeFile: ChangeFile): Tool =>
  defineTool({
    name: 'edit',
    description:
      'Replace text in a file. `old_text` must match exactly, without line numbers, and only once unless ' +
      '`replace_all` is set.',
    input: z.object({
      path,
      old_text: z.string().min(1),
      new_text: z.string(),
      replace_all: z.boolean().optional(),
      encoding,
    }),
    run(input, call) {
      const detail = `--- replace${input.replace_all ? ' every' : ''}\n${input.old_text}\n--- with\n${input.new_text}`;
      return changeFile(call, { tool: 'edit', path: input.path, detail }, (files, cwd) => files.edit(input, cwd));
    },
  });
