import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The package's folder. This file lies two folders below it, and so does each bundle that holds its code. */
export const INSTALL = fileURLToPath(new URL('../..', import.meta.url));

export const builtPath = (name: string): string => join(INSTALL, 'dist', name);
