import { readFileSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, relative } from 'node:path';
import type { Environment } from './environment.js';
import { isWithin } from './files.js';
import { attempt, pathsIn, realPath } from './inspect.js';

/** They would point git at the other folder's index and HEAD. */
const GIT_LOCATIONS = /^GIT_(DIR|WORK_TREE|INDEX_FILE)$/;

/** The environment of a shell in one copy of a project, as it would be in another: PATH, VIRTUAL_ENV and the like. */
export function movedEnvironment(env: Environment, from: string, to: string): Environment {
  const move = (path: string): string => {
    const inside =
      isAbsolute(path) && [path, attempt(() => realPath(path)) ?? path].find((each) => isWithin(from, each));
    return inside ? join(to, relative(from, inside)) : path;
  };
  const moveAll = (value: string): string => value.split(delimiter).map(move).join(delimiter);
  const kept = Object.entries(env).filter(([name]) => !GIT_LOCATIONS.test(name));
  const moved: Environment = Object.fromEntries(kept.map(([name, value]) => [name, value && moveAll(value)]));

  const editable = editableInstalls(env.VIRTUAL_ENV ?? env.CONDA_PREFIX, from).map(move);
  if (editable.length === 0) return moved;
  return { ...moved, PYTHONPATH: [...new Set(editable), moved.PYTHONPATH].filter(Boolean).join(delimiter) };
}

/** The folders of the project from which a Python environment that lies outside it imports (`pip install -e`). */
function editableInstalls(prefix: string | undefined, project: string): string[] {
  if (!prefix || isWithin(project, prefix)) return [];
  const files = pathsIn(join(prefix, 'lib')).flatMap((python) => pathsIn(join(python, 'site-packages')));
  const read = (file: string): string => attempt(() => readFileSync(file, 'utf8')) ?? '';
  const folders = files.flatMap((file) => {
    if (file.endsWith('.pth')) return read(file).split(/\r?\n/);
    if (!/^__editable__.*\.py$/.test(basename(file))) return [];
    // setuptools maps each package's name to its folder.
    return Array.from(read(file).matchAll(/': '(\/[^']+)'/g), ([, folder = '']) => dirname(folder));
  });
  return folders.filter((folder) => isWithin(project, folder));
}
