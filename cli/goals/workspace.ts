import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { GoalFolder, isGoalId } from '../../activities/store/goal-folder.js';
import { isWithin, readJson, writeJson } from '../../activities/util/files.js';
import { attempt, entriesIn } from '../../activities/util/inspect.js';
import { holdLock } from '../../activities/util/lock.js';
import { UserError } from '../../activities/util/user-error.js';
import { tryWorkspaceLock } from '../../activities/store/workspace-lock.js';
import type { PublicSettings } from '../../workflows/state/goal.js';

export function realFolder(path: string): string {
  if (existsSync(path) && statSync(path).isDirectory()) return realpathSync.native(path);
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
      `The workspace ${workspace} and goal's own state (${home}) must not overlap. Set GOAL_HOME to a folder outside it.`,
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

/** The active goals that work there, or in a worktree that was made from there. */
export function activeGoalsOf(home: string, workspace: string): GoalFolder[] {
  const ids = entriesIn(recordOf(home, workspace))
    .map(({ name }) => name)
    .filter(isGoalId);
  // Format 1 recorded only the newest.
  const newest = newestGoal(home, workspace)?.id;
  return [...new Set(newest ? [...ids, newest] : ids)]
    .map((id) => new GoalFolder(home, id))
    .filter((folder) => folder.isActive && hasState(folder));
}

/** The goal that was last started or resumed there. */
function newestGoal(home: string, workspace: string): GoalFolder | undefined {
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

/** Makes it the newest goal of its workspace, and of the checkout that its worktree came from. */
export function recordGoal({ home, id }: GoalFolder, settings: PublicSettings): void {
  for (const record of recordsOf(home, settings)) {
    mkdirSync(record, { recursive: true, mode: 0o700 });
    writeJson(join(record, id), null, { flush: true });
    writeJson(join(record, 'newest.json'), id, { flush: true });
  }
}

export function forgetGoal({ home, id }: GoalFolder, settings: PublicSettings): void {
  for (const record of recordsOf(home, settings)) rmSync(join(record, id), { force: true });
}

/** The goals that a command with no id may mean, likeliest first: the nearest workspace's active ones, or else its newest. */
export function goalsAround(home: string, cwd: string): GoalFolder[] {
  for (const workspace of [workspaceOf(cwd), ...ancestry(cwd)]) {
    const active = activeGoalsOf(home, workspace);
    if (active.length > 0) return active.length === 1 ? active : likeliestFirst(active);
    const newest = newestGoal(home, workspace);
    if (newest) return [newest];
  }
  return [];
}

function likeliestFirst(folders: GoalFolder[]): GoalFolder[] {
  const goals = folders.map((folder) => ({
    folder,
    queued: false,
    startedAt: 0,
    ...attempt(() => folder.readPublished()),
  }));
  return goals
    .sort((a, b) => Number(a.queued) - Number(b.queued) || b.startedAt - a.startedAt)
    .map(({ folder }) => folder);
}

function recordsOf(home: string, { workspace, worktree }: PublicSettings): string[] {
  return [workspace, ...(worktree ? [worktree.checkout] : [])].map((path) => recordOf(home, path));
}

function recordOf(home: string, workspace: string): string {
  return join(home, 'workspaces', createHash('sha256').update(workspace).digest('hex').slice(0, 24));
}

function ancestry(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...ancestry(dirname(folder))];
}

function holdsUserHome(folder: string): boolean {
  const userHome = homedir();
  return (
    folder === dirname(folder) || isWithin(folder, existsSync(userHome) ? realpathSync.native(userHome) : userHome)
  );
}
