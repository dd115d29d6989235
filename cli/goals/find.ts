import { GoalFolder } from '../../activities/store/goal-folder.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import { UserError } from '../../activities/util/user-error.js';
import { some } from '../../workflows/words.js';
import { usesCluster } from '../../worker/stack/target.js';
import { goalFolders, goalsAround } from './workspace.js';

/** The state folder, and the folder in which the command was run. */
export interface Location {
  home: string;
  cwd: string;
  /** The command changes a goal, so it must not guess which. */
  changesGoal?: boolean | undefined;
}

/** A goal of this host, by its folder, or another host's, by what Temporal says of it. */
export type Found = GoalFolder | FullStatus;

export async function findGoal({ home, cwd, changesGoal }: Location, id: string | undefined): Promise<Found> {
  if (id === undefined) {
    const [folder, ...others] = goalsAround(home, cwd);
    if (folder && others.length > 0 && changesGoal) {
      const ids = some(
        [folder, ...others].map((goal) => goal.id),
        10,
      );
      throw new UserError(
        `Several goals are active here: ${ids}. Give the id of the one that you mean, after the command's name.`,
      );
    }
    if (folder) return folder;
    throw new UserError(`There is no goal in ${cwd}. Start one with \`goal start\`, or give an id from \`goal list\`.`);
  }
  const prefix = id.trim().toLowerCase();
  const matches = (goal: Found): boolean => prefix !== '' && goal.id.startsWith(prefix);
  const local = goalFolders(home).filter(matches);
  const found: Found[] = local.length > 0 ? local : (await otherHostsGoals(home)).filter(matches);
  const only = found.find((goal) => goal.id === prefix) ?? (found.length === 1 ? found[0] : undefined);
  if (only) return only;
  if (found.length === 0) throw new UserError(`No goal has the id "${id}". \`goal list\` shows them all.`);
  throw new UserError(`"${id}" could mean ${some(found.map((goal) => goal.id))}. Give more of the id.`);
}

/** For commands that need the goal's files. */
export async function findFolder(place: Location, id: string | undefined): Promise<GoalFolder> {
  const found = await findGoal(place, id);
  if (found instanceof GoalFolder) return found;
  throw new UserError(
    `Goal ${found.id} lives on another host (${found.host}), which has its files. Run this command there; from here, \`goal status\` and \`goal clear\` reach it.`,
  );
}

/** The local server has no other hosts, so the Temporal client is loaded only for a cluster. */
export async function otherHostsGoals(home: string): Promise<FullStatus[]> {
  if (!usesCluster(home, process.env)) return [];
  const { withTemporal, otherHostsStatuses } = await import('./temporal.js');
  return withTemporal(home, otherHostsStatuses);
}
