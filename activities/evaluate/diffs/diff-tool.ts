import { posix } from 'node:path';
import { z } from 'zod';
import { defineTool, failure, success, type Tool } from '../../tools/tool.js';
import type { Changes } from '../changes.js';
import { offset, page } from '../evaluator-tools.js';
import { diffEvidence } from './diff-evidence.js';

const MAX_FILE_CHARS = 1_000_000;
/** A folder's changes come in pages, so they can have more room than a prompt gives them. */
const FOLDER_ROOM = 10;

export const diffTool = (changes: Changes): Tool =>
  defineTool({
    name: 'diff',
    description:
      "What changed since the goal began: a file's whole diff, or a folder's changes with the unusual ones first. With no path, the list of changed files.",
    input: z.object({ path: z.string().optional(), offset }),
    async run({ path, offset = 0 }) {
      const text =
        path === undefined
          ? changes.files.map((file) => `${file.kind} ${file.path}`).join('\n')
          : await changesAt(changes, posix.normalize(path).replace(/\/$/, ''));
      return text === undefined
        ? failure(
            'No changed file is at or under that path. Give a path relative to the workspace, or none for the list.',
          )
        : success(page(text, offset));
    },
  });

async function changesAt(changes: Changes, path: string): Promise<string | undefined> {
  // A file that became a folder, or the reverse, has both.
  const [patch] = await changes.patches({ paths: [path], perFileChars: MAX_FILE_CHARS, totalChars: MAX_FILE_CHARS });
  const ofFile = patch ? [patch.text + (patch.cut ? '\n[… the rest of this diff is too long to show]' : '')] : [];
  const files = changes.files.filter((file) => path === '.' || file.path.startsWith(`${path}/`));
  const pieces = files.length > 0 ? await diffEvidence(changes, files, files, FOLDER_ROOM) : [];
  const ofFolder = pieces.map(({ title, body, stale }) => `${title}${stale ? `: ${stale}` : ''}\n${body}`.trimEnd());
  return [...ofFile, ...ofFolder].join('\n\n') || undefined;
}
