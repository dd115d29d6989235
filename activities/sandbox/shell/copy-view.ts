import { readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isWithin } from '../../util/files.js';
import { realPath } from '../../util/inspect.js';
import { type CopyRules, copyTree } from './copy-tree.js';
import { gitFolders } from './git-folders.js';
import { layoutOf } from './layout.js';
import { Masks } from './masks.js';
import type { SandboxPolicy, WorkspaceView } from './types.js';
import { pathInView } from './view-paths.js';

/** Copies the workspace as the model's commands see it: without hidden files, and with env files masked. */
export async function makeCopy(policy: SandboxPolicy, signal: AbortSignal): Promise<WorkspaceView> {
  const { workspace, folder, sandbox } = policy;
  const copy = join(folder, 'copy');
  // Only bwrap can show one folder at the path of another.
  const isMoved = !sandbox || process.platform !== 'linux';
  const view: WorkspaceView = { kind: 'copy', path: isMoved ? copy : workspace, copy };

  const layout = layoutOf(policy);
  const masks = new Masks(policy, layout);
  await masks.refresh();
  const masked = new Map(masks.mounts.map(({ path, source }) => [path, source]));
  const hidden = layout.mounts.filter(({ access, role }) => access === 'hidden' || role === 'settings');
  const leftOut = new Set([folder, ...hidden.map(({ path }) => path)]);
  const rules: CopyRules = {
    sourceOf: (path) => (leftOut.has(path) ? undefined : (masked.get(path) ?? path)),
    targetOf(link, target) {
      if (!isMoved) return target;
      // A link into the workspace must stay in the copy, and one that leads out must still find its target.
      const reached = resolve(dirname(link), target);
      if (isAbsolute(target)) return isWithin(workspace, reached) ? pathInView(reached, workspace, view) : target;
      return isWithin(workspace, reached) || !isWithin(workspace, link) ? target : reached;
    },
  };

  await copyTree(workspace, copy, rules, signal);
  if (isMoved) await copyLinkedRepository(policy, copy, rules, signal);
  return view;
}

/** The `.git` file of a worktree or submodule names the real git directory, so git in the copy would work on that. */
async function copyLinkedRepository(
  { workspace, folder }: SandboxPolicy,
  copy: string,
  rules: CopyRules,
  signal: AbortSignal,
): Promise<void> {
  const { common } = gitFolders(workspace);
  if (!common || isWithin(workspace, common)) return;
  const repository = join(folder, 'git');
  await copyTree(common, repository, rules, signal);

  const entry = join(copy, '.git');
  const named = (await readFile(entry, 'utf8')).replace(/^gitdir: /, '').trim();
  const own = join(repository, relative(common, realPath(resolve(workspace, named))));
  await replaceFile(entry, `gitdir: ${own}\n`);
  if (own !== repository) return replaceFile(join(own, 'gitdir'), `${entry}\n`);
  const config = await readFile(join(own, 'config'), 'utf8');
  await replaceFile(
    join(own, 'config'),
    config.replace(/^\s*worktree = .+/m, () => `\tworktree = ${JSON.stringify(copy)}`),
  );
}

/** Never writes through a symlink, which could lead to the real file. */
async function replaceFile(path: string, content: string): Promise<void> {
  await rm(path, { force: true });
  await writeFile(path, content);
}
