import { runDemo } from '../demo/demo.js';
import type { Invocation } from '../invocation.js';

export function demo({ options: { json = false } }: Invocation): Promise<number> {
  return runDemo({ json });
}
