import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { INSTALL } from '../../activities/util/install.js';

/** An upgrade takes the package away too, but for less than this. */
const UPGRADE_MS = 20_000;

/** Once the package is removed, no command is left that could stop a goal. So the stack must stop by itself. */
export class UninstallWatch {
  #goneSince: number | undefined;

  look(): 'installed' | 'missing' | 'uninstalled' {
    if (existsSync(join(INSTALL, 'package.json'))) {
      this.#goneSince = undefined;
      return 'installed';
    }
    this.#goneSince ??= performance.now();
    return performance.now() - this.#goneSince < UPGRADE_MS ? 'missing' : 'uninstalled';
  }
}
