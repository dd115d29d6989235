import { constants, copyFileSync, mkdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, normalize, relative, resolve } from 'node:path';
import { BuildOutput } from '../../activities/guard/effects/build-output.js';
import { isWithin } from '../../activities/util/files.js';
import { inspect, pathsIn, realPath } from '../../activities/util/inspect.js';
import { readGit } from '../../activities/util/workspace-git.js';

/** For one file, or for all of one ignored folder. */
const SMALL = { bytes: 2 ** 20, files: 50 };
const MAX_FILES = 500;

/** Gives a worktree the small ignored files that a project needs to run, such as `.env`. Returns their paths from the top. */
export async function copyIgnoredFiles(checkout: string, worktree: string): Promise<string[]> {
  const args = ['ls-files', '--others', '--ignored', '--exclude-standard', '--directory', '-z'];
  const listed = (await readGit(checkout, args, { workspace: checkout }))?.toString().split('\0').filter(Boolean) ?? [];
  const output = new BuildOutput({ workspace: checkout, hostPath: (path) => path });
  const small = new Set<string>();
  // Those nearest the top come first, since they are the likeliest to be settings.
  for (const entry of listed.sort((a, b) => a.split('/').length - b.split('/').length)) {
    const path = resolve(checkout, entry);
    const files = small.size >= MAX_FILES || (await output.contains(path)) ? [] : await filesIfSmall(path, output);
    for (const file of files.map((each) => relative(checkout, each))) if (isFree(join(worktree, file))) small.add(file);
  }
  // A rule that is not committed does not hold in the worktree, where `git add --all` would then take the file.
  const input = [...small].map((file) => `./${file}\0`).join('');
  const answer = await readGit(worktree, ['check-ignore', '--stdin', '-z'], { workspace: worktree, input });
  const ignored = answer?.toString().split('\0').filter(Boolean).map(normalize) ?? [];
  for (const file of ignored) copy(file, checkout, worktree);
  return ignored;
}

const isFree = (path: string): boolean => !inspect(path) && realPath(dirname(path)) === dirname(path);

async function filesIfSmall(top: string, output: BuildOutput): Promise<string[]> {
  const [pending, files] = [[top], [] as string[]];
  let bytes = 0;
  for (const path of pending) {
    const stats = inspect(path);
    if (basename(path) === '.git') return [];
    if (!stats || (path !== top && (await output.is(path, basename(path))))) continue;
    if (stats.isDirectory()) pending.push(...pathsIn(path).slice(0, 2 * SMALL.files));
    else if (stats.isFile() || stats.isSymbolicLink()) files.push(path);
    bytes += stats.isFile() ? stats.size : 0;
    if (bytes > SMALL.bytes || files.length > SMALL.files) return [];
  }
  return files;
}

function copy(file: string, checkout: string, worktree: string): void {
  const [from, to] = [join(checkout, file), join(worktree, file)];
  mkdirSync(dirname(to), { recursive: true });
  if (inspect(from)?.isSymbolicLink()) {
    // It stays a link, so that the sandbox still decides whether what it leads to may be read.
    const target = resolve(dirname(from), readlinkSync(from));
    symlinkSync(isWithin(checkout, target) ? relative(dirname(from), target) : target, to);
  } else copyFileSync(from, to, constants.COPYFILE_EXCL);
}
