// Runs `goal` from a checkout, as if the user had typed it in place of `npm start` or `npm run demo`.
import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { fileURLToPath } from 'node:url';
import './prepare.js';

const { env } = process;

if (env.npm_lifecycle_event) {
  process.chdir(env.INIT_CWD ?? '.');
  env.PWD = process.cwd();

  // A goal inherits this environment, and must not find our compiler or our npm settings in its project.
  const folders = env.PATH.split(delimiter);
  env.PATH = folders.slice(folders.findIndex((folder) => folder.endsWith('node-gyp-bin')) + 1).join(delimiter);
  if (env.EDITOR === 'vi') delete env.EDITOR;
  for (const name of Object.keys(env)) {
    // The registry may be the user's own setting, and without it packages would come from the public one.
    if (/^(npm_.*|INIT_CWD|NODE|COLOR)$/.test(name) && name !== 'npm_config_registry') delete env[name];
  }

  if (process.stderr.isTTY && spawnSync('/bin/sh', ['-c', 'command -v goal']).status !== 0)
    process.once('exit', offerAlias);
}

await import('../dist/cli/main.js');

/** Every hint names `goal`, which a clone does not put on the PATH. */
function offerAlias() {
  const alias = quoted(`node ${quoted(fileURLToPath(import.meta.url))}`);
  console.error(`\n\`goal\` is not on your PATH. To have it in this shell, in any folder:\n  alias goal=${alias}`);
}

function quoted(word) {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
