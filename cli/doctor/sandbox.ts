// Runs real commands in the real sandbox, so that a fault of the platform shows here and not as a hung goal at night.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePrivateTmp } from '../../activities/sandbox/shell/private-tmp.js';
import { systemProgram } from '../../activities/sandbox/shell/sandbox.js';
import { openShell } from '../../activities/sandbox/shell/shell.js';
import type { CommandResult, SandboxPolicy } from '../../activities/sandbox/shell/types.js';
import { shellWord } from '../../activities/util/shell-word.js';
import { oneLine } from '../../workflows/words.js';
import type { Location } from '../goals/find.js';
import { projectAround } from '../goals/workspace.js';
import { readySandbox } from '../preflight.js';
import { note, ok, problem, type Result } from './result.js';

interface Trial {
  what: string;
  command: string;
  /** What must hold besides an exit code of 0. */
  holds?: (result: CommandResult) => boolean;
  fix: string;
}

const TIMEOUT_MS = 10_000;
const MEGABYTE = 1 << 20;
const UNCONFINED = 'Until then, --no-sandbox runs commands unconfined.';
const REPORT = `This is a fault of goal on this system: report it with this text. ${UNCONFINED}`;

/** Answers a request on loopback, and one on a socket as deep in $TMPDIR as Python puts its own. */
const SERVER = `
const { connect, createServer } = require('node:net');
for (const address of [{ host: '127.0.0.1', port: 0 }, { path: process.env.TMPDIR + '/pymp-12345678-listener-12345678' }]) {
  const server = createServer((socket) => socket.end('hello')).listen(address, () =>
    connect({ ...address, port: server.address().port }).on('data', () => server.close()),
  );
}`;

export async function checkSandbox({ home, cwd }: Location): Promise<Result> {
  const obstacle = await readySandbox(home, projectAround(cwd));
  if (obstacle)
    return {
      ...problem(obstacle.cause, 'Fix that, or start goals with --no-sandbox.'),
      ...(obstacle.command && { command: obstacle.command }),
    };

  const folder = mkdtempSync(join(home, 'doctor-'));
  const workspace = realpathSync.native(mkdtempSync(join(tmpdir(), 'goal-doctor-')));
  const access = { passEnv: [], read: [process.execPath], write: [], network: true, sandbox: true };
  try {
    return await runTrials({ home, folder, workspace, cwd: workspace, env: process.env, ...access });
  } finally {
    freePrivateTmp([folder]);
    for (const path of [folder, workspace]) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function runTrials(policy: SandboxPolicy): Promise<Result> {
  const { folder, workspace } = policy;
  await promisify(execFile)(systemProgram('git', policy), ['init', '--template=', workspace], { env: {} });
  mkdirSync(join(workspace, '.git/hooks'));
  writeFileSync(join(workspace, 'large'), `${'x'.repeat(63)}\n`.repeat(MEGABYTE / 64));
  writeFileSync(join(folder, 'hidden'), 'classified');

  const shell = openShell(policy);
  const { signal } = new AbortController();
  const run = (command: string): Promise<CommandResult> =>
    shell.run({ command, by: 'model', cwd: workspace, outside: false, timeoutMs: TIMEOUT_MS, signal });
  try {
    const trials = trialsFor(policy);
    for (const { what, command, holds, fix } of trials) {
      const result = await run(command);
      if (result.exitCode === 0 && (holds?.(result) ?? true)) continue;
      const seen = result.timedOut ? 'it hung' : oneLine(result.output.slice(-300), 300) || 'it gave the wrong result';
      return problem(`It fails at ${what}: ${seen}.`, fix);
    }
    const passed = `works (tried: ${trials.map(({ what }) => what).join(', ')})`;
    if ((await run('git var GIT_COMMITTER_IDENT')).exitCode === 0) return ok(passed);
    const fix = 'Set user.name and user.email with `git config --global`, unless each project has its own.';
    return note(`It ${passed}. But git does not know your name, so the model cannot commit.`, fix);
  } finally {
    await shell.close();
  }
}

function trialsFor({ folder, workspace }: SandboxPolicy): Trial[] {
  return [
    {
      what: 'a megabyte of output',
      command: 'cat large',
      holds: ({ spill }) => spill !== undefined && readFileSync(spill).length === MEGABYTE,
      fix: REPORT,
    },
    {
      what: 'a temporary file',
      command: 'folder=$(mktemp -d) && echo text >"$folder/file" && cat "$folder/file" - <<<text && rm -r "$folder"',
      fix: `Make sure that the disk of ${folder} has room. If it has: ${REPORT}`,
    },
    {
      what: 'a commit',
      // The user's hooks are for their own projects.
      command:
        'git add large && git -c core.hooksPath=/dev/null -c user.name=goal -c user.email=goal@example.invalid commit -qm trial',
      fix: 'If git names a file of its settings, fix that file, or give goals --read and its path.',
    },
    {
      what: 'a local server',
      command: `NODE_OPTIONS= ${shellWord(process.execPath)} -e ${shellWord(SERVER)}`,
      fix: 'Let programs listen on 127.0.0.1, if a firewall forbids that.',
    },
    {
      what: 'hiding a file',
      command: `! cat ${shellWord(join(folder, 'hidden'))}`,
      fix: `Commands could read your credentials. ${REPORT}`,
    },
    {
      what: "locking git's hooks",
      command: 'touch .git/hooks/pre-commit .GIT/hooks/pre-commit; true',
      holds: () => !existsSync(join(workspace, '.git/hooks/pre-commit')),
      fix: `Commands could write outside the sandbox. ${REPORT}`,
    },
  ];
}
