import { UserError } from '../../activities/util/user-error.js';
import { runDemo } from '../demo/demo.js';
import type { Invocation } from '../invocation.js';
import { asTyped } from '../settings/flags.js';

export function demo({ options }: Invocation<{ live?: boolean }>): Promise<number> {
  const { json = false, live } = options;
  const [flag] = asTyped(options);
  if (flag && !live) throw new UserError(`The scripted demo takes no ${flag.replace(/=.*/s, '')}. Add --live.`);
  return runDemo({ json, live: live ? options : undefined });
}
