import type { Terms } from '../home/terms.js';
import { askUser } from './ask-user.js';
import { bash } from './bash.js';
import { endLoop } from './end-loop.js';
import { edit, read, write } from './files.js';
import type { Tool } from './tool.js';
import { wait } from './wait.js';

export function workTools({ kind }: Terms): Tool[] {
  return [bash, read, write, edit, wait, askUser, ...(kind === 'loop' ? [endLoop] : [])];
}
