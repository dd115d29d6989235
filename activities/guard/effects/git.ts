import { readGit } from '../../util/workspace-git.js';
import type { GuardContext } from '../types.js';

export const SUBMODULE_MODE = '160000';

/** git's answer as text, less its last newline. */
export async function askGit(
  cwd: string,
  args: string[],
  context: Pick<GuardContext, 'workspace' | 'hostPath'>,
  input?: string,
): Promise<string | undefined> {
  const answer = await readGit(context.hostPath(cwd), args, { workspace: context.workspace, input });
  return answer?.toString().replace(/\n$/, '');
}
