import { z } from 'zod';
import type { Outcome } from '../../workflows/contract.js';
import { type Authority, authorizeEdit } from '../session/authorize.js';
import { begin, hasStarted, OUTCOME_UNKNOWN } from './command.js';
import { digestsOf, staleViewOf } from './seen-files.js';
import { type Call, defineTool, failure, type ToolResult } from './tool.js';

const path = z.string().min(1).describe("Absolute, or relative to the shell's directory.");

export const lineRange = {
  offset: z.number().optional().describe('The first line, from 1.'),
  limit: z.number().optional().describe('How many lines.'),
};

export const read = defineTool({
  name: 'read',
  description:
    'Read a text file, with line numbers, or list a folder. A long file is cut, with the offset to go on from.',
  input: z.object({ path, ...lineRange }),
  async run(input, { session: { files, cwd } }) {
    // Taken first, so that a change during the read counts as unseen.
    const saw = digestsOf([files.sharedPath(input.path, cwd)]);
    const result = await files.read(input, cwd);
    return result.isError ? result : { ...result, saw };
  },
});

export const write = defineTool({
  name: 'write',
  description: 'Create a file, and its folders, or replace all of its content.',
  input: z.object({ path, content: z.string() }),
  run: (input, call) =>
    change(call, 'write', input.path, input.content, () => call.session.files.write(input, call.session.cwd)),
});

export const edit = defineTool({
  name: 'edit',
  description:
    'Replace text in a file. `old_text` must match exactly, without line numbers, and only once unless ' +
    '`replace_all` is set.',
  input: z.object({ path, old_text: z.string().min(1), new_text: z.string(), replace_all: z.boolean().optional() }),
  run(input, call) {
    const detail = `--- replace${input.replace_all ? ' every' : ''}\n${input.old_text}\n--- with\n${input.new_text}`;
    return change(call, 'edit', input.path, detail, () => call.session.files.edit(input, call.session.cwd));
  },
});

async function change(
  call: Call,
  tool: 'write' | 'edit',
  path: string,
  detail: string,
  apply: () => Promise<ToolResult>,
): Promise<ToolResult | Outcome> {
  if (hasStarted(call)) return OUTCOME_UNKNOWN;
  const { session, id } = call;
  const file = session.files.sharedPath(path, session.cwd);
  const refusal = async (): Promise<string | undefined> => file && staleViewOf(session, file);
  const authorize = async (): Promise<Authority> => {
    const message = await refusal();
    if (message) return { kind: 'refused', message };
    return authorizeEdit(session, { call: id, change: `${tool} ${path}\n${detail}`, file, replaces: tool === 'write' });
  };
  const applyIfCurrent = async (): Promise<ToolResult> => {
    // Asked again, since saving the call and scanning a large workspace take long enough for the user to save the file.
    const message = await refusal();
    const result = message ? failure(message) : await apply();
    return result.isError ? result : { ...result, saw: digestsOf([file]) };
  };
  return begin(call, { tool, what: path }, authorize, (hits) => session.shared.asGoal(hits, applyIfCurrent));
}
