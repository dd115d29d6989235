// The user's Claude Code folder is hidden in the sandbox, apart from its skills.
import { existsSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import type { Environment } from '../../util/environment.js';
import { attempt, isFolder, pathsIn, realPath } from '../../util/inspect.js';
import { isEnvFileName } from '../secrets/env-file.js';
import { userHome } from '../shell/hidden.js';
import { followLinks, mountAt } from '../shell/mounts.js';
import type { Mount, SandboxPolicy } from '../shell/types.js';

export function usersFolder(env: Environment): string {
  const named = env.CLAUDE_CONFIG_DIR ?? '';
  return isAbsolute(named) ? named : join(userHome(env), '.claude');
}

/** The real path, unless the way there has a symlink that a goal could have made. */
export function usersRealPath(path: string, { workspace, write }: SandboxPolicy): string | undefined {
  const writable = [workspace, ...write].map((path): Mount => ({ path, access: 'hidden' }));
  const real = attempt(() => followLinks([], path));
  return real === attempt(() => followLinks(writable, path)) ? real : undefined;
}

/** Shows the user's skills, read-only, where `mounts` would hide them. Their env files stay hidden. */
export function skillMounts(policy: SandboxPolicy, mounts: readonly Mount[]): Mount[] {
  const isOutOfSight = (path: string): boolean => {
    const { access, role } = mountAt(mounts, path);
    return role !== 'state' && (access === 'hidden' || role === 'scratch');
  };
  const folder = usersFolder(policy.env);
  return pathsIn(join(folder, 'skills')).flatMap((skill): Mount[] => {
    const real = usersRealPath(skill, policy);
    if (!real || !existsSync(join(real, 'SKILL.md')) || mountAt(mounts, real).path === real) return [];
    // A skill's text often names its scripts by the path under ~/.claude, so a symlink there is put back.
    const path = join(realPath(folder), 'skills', basename(skill));
    const link: Mount[] = path !== real && isOutOfSight(path) ? [{ path, access: 'link', source: real }] : [];
    if (!isOutOfSight(real)) return link;
    const envFiles = pathsIn(real)
      .flatMap((entry) => (isFolder(entry) ? pathsIn(entry) : entry))
      .filter((file) => isEnvFileName(basename(file)) && attempt(() => realPath(file)) === file);
    const hidden = envFiles.map((path): Mount => ({ path, access: 'hidden', role: 'credentials' }));
    return [...link, { path: real, access: 'read' }, ...hidden];
  });
}
