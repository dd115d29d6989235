import type { GuardContext } from '../types.js';
import type { Call } from './call.js';
import { Disk } from './disk.js';
import { Hits } from './hits.js';
import { Reader } from './reader.js';
import { rootScope } from './scope.js';

/** All that a command line would run, and where. */
export interface Line {
  calls: Call[];
  disk: Disk;
  /** Filled in by the rules, as they judge the calls. */
  hits: Hits;
  context: GuardContext;
  syntaxError: string | undefined;
}

/** Throws a RangeError if the command is too long or too deep to follow. */
export function readLine(command: string, context: GuardContext): Line {
  const disk = new Disk(context);
  const reader = new Reader(disk);
  reader.read(command, rootScope(context.cwd, context.userHome, context.tmp));
  return { calls: reader.calls, disk, hits: new Hits(context), context, syntaxError: reader.syntaxError };
}
