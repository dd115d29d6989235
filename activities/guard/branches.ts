import type { Call } from './reading/call.js';
import { readLine } from './reading/line.js';
import type { GuardContext } from './types.js';

const MOVES_HEAD = /^(checkout|switch|branch|rebase|pull|bisect|stash|symbolic-ref|init|clone|flow)$/;

/** Whether the line could have checked out another branch. */
export function switchesBranch(command: string, context: GuardContext): boolean {
  const switches = ({ program, args }: Call): boolean =>
    /^(gh|glab|gt|jj)$/.test(program) || (program === 'git' && args.some((arg) => MOVES_HEAD.test(arg)));
  try {
    return readLine(command, context).calls.some(switches);
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}
