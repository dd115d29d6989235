import type { SandboxPolicy } from '../shell/types.js';
import { errorCode, errorMessage, isWithin } from '../../util/files.js';
import { attempt } from '../../util/inspect.js';
import { type EditInput, edit } from './edit.js';
import { readImage } from './image.js';
import { type ReadInput, read } from './read.js';
import { type SearchInput, search } from './search.js';
import { openFileAccess, type FileAccess } from './access.js';
import { type WriteInput, write } from './write.js';

export interface FileResult {
  text: string;
  isError: boolean;
}

/** The file tools. They see what a command in the sandbox sees, and never reject: a failure is a result. */
export interface Files {
  read(input: ReadInput, cwd: string): Promise<FileResult>;
  write(input: WriteInput, cwd: string): Promise<FileResult>;
  edit(input: EditInput, cwd: string): Promise<FileResult>;
  search(input: SearchInput, cwd: string): Promise<FileResult>;
  /** The bytes of a file that is an image. */
  image(path: string, cwd: string): Promise<Buffer | undefined>;
  /** The real path of a file that the user can change too. Undefined for the goal's private files and forbidden ones. */
  sharedPath(path: string, cwd: string): string | undefined;
}

type Tool<Input> = (input: Input, cwd: string, access: FileAccess) => string | Promise<string>;

const CAUSES: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'has a file where a folder is needed',
  EACCES: 'is not accessible: permission denied',
  EPERM: 'is not accessible: operation not permitted',
  ELOOP: 'is a loop of symbolic links, or changed while it was being opened',
  ENAMETOOLONG: 'is too long a name',
  ENOSPC: 'could not be written: the disk is full',
};

export function openFiles(policy: SandboxPolicy): Files {
  const access = openFileAccess(policy);
  const offer =
    <Input extends { path?: string }>(tool: Tool<Input>) =>
    async (input: Input, cwd: string): Promise<FileResult> => {
      try {
        access.secrets.refresh();
        return { text: access.secrets.redact(await tool(input, cwd, access)).toWellFormed(), isError: false };
      } catch (error) {
        const cause = CAUSES[errorCode(error) ?? ''];
        const from = input.path?.startsWith('/') ? '' : ` (relative to ${cwd})`;
        const text = access.secrets.redact(cause ? `${input.path ?? '.'}${from} ${cause}.` : errorMessage(error));
        return { text: (text.length > 2000 ? `…${text.slice(-2000)}` : text).toWellFormed(), isError: true };
      }
    };
  const sharedPath: Files['sharedPath'] = (path, cwd) => {
    const place = attempt(() => access.locate(path, cwd, 'read'));
    return place && (place.source === place.path || isWithin(access.workspace, place.path)) ? place.path : undefined;
  };
  const image: Files['image'] = (path, cwd) => readImage(path, cwd, access);
  return { read: offer(read), write: offer(write), edit: offer(edit), search: offer(search), image, sharedPath };
}
