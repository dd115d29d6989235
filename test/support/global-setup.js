import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tsImport } from 'tsx/esm/api';

/** Puts `temporal` and `bwrap` on the tests' PATH, and keeps the user's own accounts and servers out of their reach. */
export default async function setUp() {
  const { env } = process;
  const { ensureTemporal, installBubblewrap } = await tsImport('../../worker/stack/binaries.ts', import.meta.url);
  const { findProgram } = await tsImport('../../activities/util/programs.ts', import.meta.url);
  const home = fileURLToPath(new URL('../../node_modules/.cache/goal', import.meta.url));
  const options = { env, say: console.error };

  const { Stack, STAND_INS } = await tsImport('./stack.ts', import.meta.url);
  const folders = [STAND_INS, env.PATH, dirname(await ensureTemporal(home, options))];
  if (process.platform === 'linux' && !findProgram('bwrap', env.PATH)) {
    if (await installBubblewrap(home, options)) folders.push(join(home, 'tools', 'bubblewrap', 'bin'));
    else console.error('The tests that use the sandbox will fail: install bubblewrap with your package manager.');
  }
  env.PATH = folders.join(delimiter);

  for (const name of Object.keys(env)) {
    if (/^(ANTHROPIC_|CLAUDE_CODE_USE_|TEMPORAL_|GOAL_HOME$)/.test(name)) delete env[name];
  }
  env.GOAL_TEMPORAL_MIRROR = 'file:///tests-download-nothing';

  globalThis.sharedStack = new Stack();
  env.SHARED_STACK_ROOT = globalThis.sharedStack.root;
}
