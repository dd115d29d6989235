import { z } from 'zod';
import type { ChangeFile } from './change-file.js';
import { encoding, path } from './read.js';
import { defineTool, type Tool } from './tool.js';

export const writeTool = (changeFile: ChangeFile): Tool =>
  defineTool({
    name: 'write',
    description: 'Create a file, and its folders, or replace all of its content. It keeps its encoding and line ends.',
    input: z.object({ path, content: z.string(), encoding }),
    run: (input, call) =>
      changeFile(call, { tool: 'write', path: input.path, detail: input.content }, (files, cwd) =>
        files.write(input, cwd),
      ),
  });
