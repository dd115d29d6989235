import { mkdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isWithin } from '../../util/files.js';
import { attempt, inspect } from '../../util/inspect.js';
import { type Change, changesBetween, harmlessChanges } from './git-changes.js';
import { formatConfig, readConfig } from './git-config.js';
import { isRepository, moduleFolders, readSmall, subfolders } from './git-folders.js';
import type { Layout } from './layout.js';
import type { Mount, SandboxPolicy } from './types.js';

/** What a clone consists of, besides its config. Git runs nothing that these name. */
const CONTENTS = ['HEAD', 'index', 'packed-refs', 'shallow', 'objects', 'refs', 'reftable', 'logs', 'lfs'];
const FORMAT_KEYS =
  /^(core\.(repositoryformatversion|filemode|logallrefupdates|symlinks|ignorecase)|extensions\.(objectformat|refstorage))$/;

/** A submodule's git directory that a command has made, where only the sandbox sees it. */
interface Staged {
  source: string;
  path: string;
}

/** Brings the layout up to date with the submodules in the real git directory, to which no command can add. */
export function refreshModules({ folder }: SandboxPolicy, { modules, mounts, forbidden }: Layout): void {
  if (!modules) return;
  const found = moduleFolders(modules, folder);
  const others = mounts.filter(({ path }) => !isWithin(modules, path));
  mounts.splice(0, Infinity, ...[...others, ...found.mounts].sort((a, b) => a.path.length - b.path.length));
  forbidden.splice(0, Infinity, ...forbidden.filter((path) => !isWithin(modules, path)), ...found.forbidden);
  copyModuleConfigs(found.mounts);
}

/**
 * `git submodule update` rewrites `core.worktree` whenever it finds that key, and would fail on the locked config.
 * Git works without it, so commands see a copy that lacks it. It is written in place, for a running sandbox to see.
 */
export function copyModuleConfigs(mounts: readonly Mount[]): void {
  for (const { path, source, role, access } of mounts) {
    if (role !== 'git' || access !== 'read' || !source) continue;
    const content = readSmall(path).replace(/^[ \t]*worktree = .*\n/m, '');
    if (inspect(source) && readSmall(source) === content) continue;
    mkdirSync(dirname(source), { recursive: true, mode: 0o700 });
    writeFileSync(source, content, { mode: 0o600 });
  }
}

/** A clone that has no index yet may still be under way. */
export function hasFinishedClone({ mounts }: Layout): boolean {
  return stagedIn(mounts).some(({ source }) => inspect(join(source, 'index')));
}

/**
 * Moves new submodules to the real git directory, each with a config that is written here and with no hooks.
 * No process of the sandbox may be running, since one could swap a folder for a symlink meanwhile.
 */
export async function adoptSubmodules(policy: SandboxPolicy, layout: Layout): Promise<void> {
  for (const staged of stagedIn(layout.mounts)) {
    // A clone that cannot be copied is dropped, or it would end the sandbox after every command.
    if (!inspect(staged.path)) await adopt(staged, policy, layout).catch(() => {});
    await rm(staged.source, { recursive: true, force: true }).catch(() => {});
  }
}

/** `git worktree remove` refuses a worktree that has a `modules` folder, even the empty one that was our mount point. */
export function removeEmptyModules({ modules }: Layout): void {
  if (modules && basename(dirname(dirname(modules))) === 'worktrees') attempt(() => rmdirSync(modules));
}

function stagedIn(mounts: readonly Mount[]): Staged[] {
  return mounts.flatMap(({ path, source, role, access }) =>
    role === 'git' && access === 'write' && source ? repositoriesBelow({ source, path }) : [],
  );
}

function repositoriesBelow({ source, path }: Staged): Staged[] {
  return subfolders(source).flatMap((folder) => {
    const staged = { source: folder, path: join(path, basename(folder)) };
    // A folder that is now a repository of the user's must not gain a child, which could be named `hooks`.
    return isRepository(folder) ? staged : isRepository(staged.path) ? [] : repositoriesBelow(staged);
  });
}

async function adopt({ source, path }: Staged, policy: SandboxPolicy, layout: Layout): Promise<void> {
  const config = await cleanConfig({ source, path }, policy, layout);
  await mkdir(dirname(path), { recursive: true });
  const draft = await mkdtemp(`${path}.new-`);
  try {
    const filter = (file: string): boolean => !!(inspect(file)?.isFile() || inspect(file)?.isDirectory());
    for (const name of CONTENTS) await cp(join(source, name), join(draft, name), { recursive: true, filter });
    await writeFile(join(draft, 'config'), formatConfig(config));
    await rename(draft, path);
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  const nested = repositoriesBelow({ source: join(source, 'modules'), path: join(path, 'modules') });
  for (const staged of nested) await adopt(staged, policy, layout);
}

async function cleanConfig({ source, path }: Staged, policy: SandboxPolicy, { writable }: Layout): Promise<Change[]> {
  const file = join(source, 'config');
  const written = inspect(file)?.isFile() ? await readConfig(file, policy).catch(() => undefined) : undefined;
  const entries = changesBetween(new Map(), written ?? new Map());
  const tree = resolve(path, written?.get('core.worktree')?.at(-1) ?? '/');
  const isInWorkspace =
    isWithin(policy.workspace, tree) && !/(^|\/)\.git(\/|$)|\p{Cc}/u.test(relative(policy.workspace, tree));
  return [
    ...entries.filter(({ key, values }) => FORMAT_KEYS.test(key) && values.every((value) => /^\w+$/.test(value))),
    { key: 'core.bare', values: ['false'] },
    { key: 'core.worktree', values: isInWorkspace ? [relative(path, tree)] : [] },
    ...harmlessChanges(entries, { existing: new Map(), writable }),
  ];
}
