import { fileURLToPath } from 'node:url';

export { listen } from './mcp-server.mjs';

/** The sandbox hides /tmp, where a checkout may lie, so tests let it read this. */
export const PROJECT = fileURLToPath(new URL('../..', import.meta.url)).replace(/\/$/, '');

/** The definition of the test server. `marker` makes its process easy to find. */
export const stdioServer = (marker = 'unmarked') => ({
  command: process.execPath,
  args: [`${PROJECT}/test/support/mcp-server.mjs`, marker],
});
