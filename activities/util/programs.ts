import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { isWithin } from './files.js';

/** Where the system's own tools are. The last folder is for NixOS. */
export const SYSTEM_PATH = '/usr/bin:/bin:/run/current-system/sw/bin';

/** A PATH without its relative entries and those in the workspace, where a goal could plant a program. */
export function trustedPath(path: string | undefined, workspace?: string): string {
  const folders = (path ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.filter((folder) => !workspace || !liesIn(workspace, folder)).join(delimiter);
}

/** The absolute path of a program on the trusted part of a PATH. */
export function findProgram(name: string, path: string | undefined, workspace?: string): string | undefined {
  const folders = trustedPath(path, workspace).split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, name)).find(isProgram);
}

function liesIn(workspace: string, folder: string): boolean {
  try {
    return isWithin(workspace, folder) || isWithin(workspace, realpathSync.native(folder));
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
