import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { GoalFolder } from '../../activities/store/goal-folder.js';
import { isWithin, readJson, writeJson } from '../../activities/util/files.js';
import { holdLock } from '../../activities/util/lock.js';
import { UserError } from '../../activities/util/user-error.js';
import { tryWorkspaceLock } from '../../activities/store/workspace-lock.js';

export function realFolder(path: string): string {
  if (existsSync(path) && statSync(path).isDirectory()) return realpathSync(path);
  throw new UserError(`There is no folder ${path}. Give -C the path of your project.`);
}

/** The git top level, else the folder itself. A repository of dotfiles in the home folder does not count. */
export function workspaceOf(cwd: string): string {
  return ancestry(cwd).find((folder) => !holdsUserHome(folder) && existsSync(join(folder, '.git'))) ?? cwd;
}

/** The workspace that a goal could have had here, whose programs are therefore not to be trusted. */
export function projectAround(cwd: string): string | undefined {
  const workspace = workspaceOf(cwd);
  return existsSync(join(workspace, '.git')) && !holdsUserHome(workspace) ? workspace : undefined;
}

export function assertFitWorkspace(workspace: string, home: string): void {
  if (holdsUserHome(workspace)) {
    const what = workspace === dirname(workspace) ? 'the root folder' : 'your home folder, or a folder that holds it';
    throw new UserError(`A goal cannot work in ${what} (${workspace}). Go to a project's folder, or name one with -C.`);
  }
  if (isWithin(workspace, home) || isWithin(join(home, 'goals'), workspace)) {
    throw new UserError(
      `The workspace ${workspace} and goal's own state (${home}) must lie apart. Set GOAL_HOME to a folder outside it.`,
    );
  }
}

/** Held while a goal is started or woken, and during `verify` and `restore`. `command` is named to those who wait. */
export function withWorkspaceLock<T>(
  home: string,
  workspace: string,
  work: () => T | Promise<T>,
  command = 'another command',
): Promise<T> {
  return holdLock(() => tryWorkspaceLock(home, workspace, command), work);
}

/** The goal that was last started or resumed there. No other goal of the workspace can be active. */
export function newestGoal(home: string, workspace: string): GoalFolder | undefined {
  const id = readJson<string>(join(recordOf(home, workspace), 'newest.json'));
  const folder = id === undefined ? undefined : new GoalFolder(home, id);
  return folder && hasState(folder) ? folder : undefined;
}

/** This home's goals, less any that is still being made or already being deleted. */
export function goalFolders(home: string): GoalFolder[] {
  return GoalFolder.ids(home)
    .map((id) => new GoalFolder(home, id))
    .filter(hasState);
}

/** A goal's state is written last and deleted first. */
export const hasState = (folder: GoalFolder): boolean => existsSync(folder.file('state.json'));

export function setNewestGoal(folder: GoalFolder, workspace: string): void {
  const record = recordOf(folder.home, workspace);
  mkdirSync(record, { recursive: true, mode: 0o700 });
  writeJson(join(record, 'newest.json'), folder.id, { flush: true });
}

/** The newest goal of the nearest workspace that holds this folder. */
export function goalAround(home: string, cwd: string): GoalFolder | undefined {
  const workspace = workspaceOf(cwd);
  for (const folder of [workspace, ...ancestry(cwd)]) {
    const goal = newestGoal(home, folder);
    if (goal) return goal;
  }
  return undefined;
}

function recordOf(home: string, workspace: string): string {
  return join(home, 'workspaces', createHash('sha256').update(workspace).digest('hex').slice(0, 24));
}

function ancestry(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...ancestry(dirname(folder))];
}

function holdsUserHome(folder: string): boolean {
  const userHome = homedir();
  return folder === dirname(folder) || isWithin(folder, existsSync(userHome) ? realpathSync(userHome) : userHome);
}
