import { join, relative } from 'node:path';
import { isWithin } from '../../util/files.js';
import { inspect } from '../../util/inspect.js';
import type { WorkspaceView } from './types.js';

/** The path in the view that stands for a path of the workspace. Any other path stays as it is. */
export function pathInView(path: string, workspace: string, view: WorkspaceView | undefined): string {
  if (!view || isWithin(view.path, path) || !isWithin(workspace, path)) return path;
  return join(view.path, relative(workspace, path));
}

/** Where this process finds a path of the view. An overlay's folder is in two places: the real one is given. */
export function hostPathInView(path: string, view: WorkspaceView): string {
  if (view.kind === 'copy') return join(view.copy, relative(view.path, path));
  const written = join(view.upper, relative(view.path, path));
  const stats = inspect(written);
  return !stats || (stats.isDirectory() && inspect(path)?.isDirectory()) ? path : written;
}
