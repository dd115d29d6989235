import type { Copy } from '../../activities/checkpoint/types.js';
import { visibleLine } from './visible.js';

const REPLACERS = { goal: 'the goal', uncertain: 'the goal or you', user: 'you', restore: 'a restore' };

export function copyLine({ id, path, replacedAt, replacedBy }: Copy): string {
  // Swedish dates are written as ISO's are, in local time.
  const time = new Date(replacedAt).toLocaleString('sv');
  return `${id}  ${visibleLine(path)}  (replaced by ${REPLACERS[replacedBy]}, ${time})`;
}
