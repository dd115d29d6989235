import type { Call } from './call.js';
import type { Disk } from './disk.js';
import { gitCommands } from './git-commands.js';
import { itemCommands } from './item-runners.js';
import type { Launch } from './launch.js';
import { makeRecipes } from './makefile.js';
import { packageScripts } from './package-scripts.js';
import { remoteCommands } from './remote.js';
import { shellCode } from './shells.js';
import { unwrap } from './wrappers.js';

/** What a call would start: the command that it wraps, the code that it is given, or the script that it names. */
export function launches(call: Call, disk: Disk): Launch[] {
  return (
    remoteCommands(call, disk) ??
    itemCommands(call) ??
    gitCommands(call, disk) ??
    unwrap(call) ??
    packageScripts(call, disk) ??
    makeRecipes(call, disk) ??
    shellCode(call, disk) ??
    []
  );
}
