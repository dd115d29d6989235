import { renameSync, rmSync, watch, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errorMessage } from '../../util/files.js';
import { attempt, pathsIn, realPath } from '../../util/inspect.js';
import { readRealFile } from '../secrets/env-files.js';
import { parseConfig } from './git-changes.js';
import { applyToConfig } from './git-config.js';
import type { Layout } from './layout.js';
import { copyModuleConfigs } from './submodules.js';
import type { SandboxPolicy } from './types.js';

export function requestFolder({ folder }: SandboxPolicy): string {
  return join(folder, 'git-requests');
}

/** The git directories whose config commands cannot write themselves. */
export function lockedRepositories({ mounts }: Layout): string[] {
  return mounts
    .filter(({ path, role, access }) => role === 'git' && access === 'read' && basename(path) === 'config')
    .map(({ path }) => dirname(path));
}

/**
 * Answers the git wrapper until the returned function is called. A request `ID.ask` holds a git directory and two
 * listings of its config, parted by double NULs. `ID.answer` is empty, or gives the reason for a refusal.
 * Any command can write a request, so nothing in one is trusted.
 */
export function serveGitRequests(policy: SandboxPolicy, layout: Layout): () => Promise<void> {
  const folder = requestFolder(policy);
  const apply = async (request: string): Promise<void> => {
    const [repository = '', before, after] = request.split('\0\0').map((part) => part.replace(/^\0?=/, ''));
    const repositories = lockedRepositories(layout);
    if (before === undefined || after === undefined || !repositories.includes(repository)) {
      throw new Error('the request was not understood');
    }
    const around = { writable: layout.writable, base: repository === repositories[0] ? policy.workspace : undefined };
    await applyToConfig({ repository, before: parseConfig(before), after: parseConfig(after) }, policy, around);
    copyModuleConfigs(layout.mounts);
  };
  const answerAll = async (): Promise<void> => {
    for (const path of pathsIn(folder).filter((each) => each.endsWith('.ask') && realPath(folder) === folder)) {
      const request = readRealFile(path)?.toString() ?? '';
      rmSync(path, { force: true, recursive: true });
      const refusal = await apply(request).then(() => '', errorMessage);
      const draft = join(policy.folder, 'git-answer');
      writeFileSync(draft, refusal);
      renameSync(draft, path.replace(/ask$/, 'answer'));
    }
  };

  let queue = Promise.resolve();
  let isQueued = false;
  const look = (): void => {
    if (isQueued) return;
    isQueued = true;
    // If no answer can be written, the wrapper gives up waiting and says so.
    queue = queue.then(() => ((isQueued = false), answerAll())).catch(() => {});
  };
  const watcher = attempt(() => watch(folder, { persistent: false }, look).on('error', () => {}));
  // The system limits the number of watches.
  const timer = watcher ? undefined : setInterval(look, 200).unref();
  return () => {
    watcher?.close();
    clearInterval(timer);
    return queue;
  };
}
