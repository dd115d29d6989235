import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { isWithin } from './files.js';

/** Where the system's own tools are. The last folder is for NixOS. */
export const SYSTEM_PATH = '/usr/bin:/bin:/run/current-system/sw/bin';

/** A PATH without its relative entries and those in the `writable` folders, where a goal could plant a program. */
export function trustedPath(path: string | undefined, ...writable: (string | undefined)[]): string {
  const folders = (path ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.filter((folder) => !writable.some((root) => root && liesIn(root, folder))).join(delimiter);
}

/** The absolute path of a program on the trusted part of a PATH. */
export function findProgram(
  name: string,
  path: string | undefined,
  ...writable: (string | undefined)[]
): string | undefined {
  const folders = trustedPath(path, ...writable)
    .split(delimiter)
    .filter(Boolean);
  return folders.map((folder) => join(folder, name)).find(isProgram);
}

function liesIn(root: string, folder: string): boolean {
  try {
    return isWithin(root, folder) || isWithin(root, realpathSync.native(folder));
  } catch {
    return false;
  }
}

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
