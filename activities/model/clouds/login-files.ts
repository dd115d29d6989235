import type { Environment } from '../../util/environment.js';
import { isWithin } from '../../util/files.js';
import { realPath } from '../../util/inspect.js';
import { cloudLoginPaths } from '../../util/cloud-variables.js';

/** Says so if a login is kept in the workspace. Commands could read it there, or add a program for it to run. */
export function loginInWorkspace(env: Environment, workspace: string): string | undefined {
  const name = cloudLoginPaths(env).find((name) => {
    const path = env[name]?.trim() ?? '';
    return isWithin(workspace, path) || isWithin(workspace, realPath(path));
  });
  return name && `${name} points into the workspace, where commands could read and change it. Move it elsewhere.`;
}
