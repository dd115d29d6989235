import { z } from 'zod';
import type { ChangeFile } from './change-file.js';
import { path } from './read.js';
import { defineTool, type Tool } from './tool.js';

export const writeTool = (changeFile: ChangeFile): Tool =>
  defineTool({
    name: 'write',
    description: 'Create a file, and its folders, or replace all of its content.',
    input: z.object({ path, content: z.string() }),
    run: (input, call) =>
      changeFile(call, { tool: 'write', path: input.path, detail: input.content }, (files, cwd) =>
        files.write(input, cwd),
      ),
  });
