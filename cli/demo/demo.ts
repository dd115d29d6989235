import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { builtPath } from '../../activities/util/install.js';
import { openHome } from '../../activities/store/home.js';
import { findBubblewrap } from '../../activities/sandbox/shell/bubblewrap.js';
import { probeSandbox } from '../../activities/sandbox/shell/probe.js';
import { ensureTemporal } from '../../worker/stack/binaries.js';
import { exitCodeAfter } from '../exit-codes.js';
import { readySandbox } from '../preflight.js';
import type { Flags } from '../settings/catalog.js';
import { type Ending, LIVE_OPENING, liveClosing, liveEnvironment, liveFlags } from './live.js';
import { CHECK, CONDITION } from './sample.js';
import { serveScript } from './scripted-model.js';
import { type Stage, setStage } from './stage.js';
import { story } from './story.js';

const MAIN = builtPath('cli/main.js');
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const READING_PAUSE_MS = 1500;

const OPENING = `The model in this demo is scripted: it needs no key and no network.
All else is real. A sample project has two failing tests. The model will
fix one and claim success.

  goal start "${CONDITION}" \\
    --check "${CHECK}" --wait
`;

const CLOSING = `
The false claim was rejected, and the goal was met only on evidence.
The sample and its goal are not kept, so the commands under Next will not work.
\`goal demo --live\` runs it with your own model, for at most $1.
For a goal of your own, set ANTHROPIC_API_KEY and run this in your project:

  goal start "<what done means>" --check "<your tests>"`;

interface Run {
  json: boolean;
  cancelSignal: AbortSignal;
}

/**
 * Runs the real command on a sample project, and leaves nothing. Gives the exit code. The model is scripted, unless
 * there is `live`, which has the flags for the user's own.
 */
export async function runDemo({ json, live }: { json: boolean; live?: Flags }): Promise<number> {
  const home = openHome();
  const temporal = await ensureTemporal(home, { env: process.env, say });
  await readySandbox(home);
  const interrupted = new AbortController();
  const interrupt = (signal: NodeJS.Signals): void => interrupted.abort(exitCodeAfter(signal));
  for (const signal of SIGNALS) process.on(signal, interrupt);

  const root = realpathSync.native(mkdtempSync(join(tmpdir(), 'goal-demo-')));
  try {
    const bare = await setStage(root, { ...process.env, PATH: pathWithBubblewrap(home) });
    const stage = { ...bare, env: { ...(live ? liveEnvironment(home, bare) : bare.env), GOAL_TEMPORAL_BIN: temporal } };
    const run = { json, cancelSignal: interrupted.signal };
    const exitCode = await (live ? runLive(stage, live, run) : runScripted(stage, run));
    return interrupted.signal.aborted ? (interrupted.signal.reason as number) : exitCode;
  } finally {
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}

async function runScripted(stage: Stage, run: Run): Promise<number> {
  const model = await serveScript(story(), process.stdout.isTTY && !run.json ? READING_PAUSE_MS : 0);
  try {
    say(OPENING);
    const hasNoSandbox = await probeSandbox(stage.home, stage.env);
    if (hasNoSandbox) say('The sandbox cannot start here, so the demo adds --no-sandbox.\n`goal doctor` says why.\n');
    const env = { ...stage.env, ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: 'sk-ant-demo-key' };
    const exitCode = await start({ ...stage, env }, hasNoSandbox ? ['--no-sandbox'] : [], run);
    await stopStack(stage);
    if (exitCode === 0 && !run.cancelSignal.aborted) say(CLOSING);
    return exitCode;
  } finally {
    model.server.close().closeAllConnections();
  }
}

async function runLive(stage: Stage, flags: Flags, run: Run): Promise<number> {
  say(LIVE_OPENING);
  const exitCode = await start(stage, liveFlags(flags), run);
  const status = await goal(stage, ['status', '--json']);
  // On a cluster, a goal that has not ended would outlive the demo.
  if (exitCode !== 0) await goal(stage, ['clear']);
  await stopStack(stage);
  const ending = status.failed ? undefined : (JSON.parse(status.stdout) as Ending | null);
  if (!run.cancelSignal.aborted) say(liveClosing(ending?.state ? ending : undefined, flags));
  return exitCode;
}

/** It runs where the user stands, so that relative paths in their variables keep their meaning. */
async function start({ workspace, env }: Stage, flags: string[], { json, cancelSignal }: Run): Promise<number> {
  const args = [
    'start',
    CONDITION,
    '--check',
    CHECK,
    '--max-turns',
    '3',
    '--wait',
    ...flags,
    ...(json ? ['--json'] : []),
  ];
  const options = { env, extendEnv: false, reject: false, stdio: 'inherit', cancelSignal } as const;
  return (await execa(process.execPath, [MAIN, ...args, '-C', workspace], options)).exitCode ?? 1;
}

async function stopStack(stage: Stage): Promise<void> {
  const down = await goal(stage, ['down']);
  if (down.failed) say(`The demo's background processes did not stop: ${down.stderr}`);
}

/** Detached, so that a second Ctrl-C cannot leave the stack running. */
function goal({ workspace, env }: Stage, args: string[]): Promise<{ failed: boolean; stdout: string; stderr: string }> {
  const options = { env, extendEnv: false, reject: false, detached: true } as const;
  return execa(process.execPath, [MAIN, ...args, '-C', workspace], options);
}

/** The demo has a state folder of its own, and would miss a bwrap that was installed into the user's. */
function pathWithBubblewrap(home: string): string {
  const bwrap = findBubblewrap(home, process.env);
  return [process.env.PATH, bwrap && dirname(bwrap)].filter(Boolean).join(delimiter);
}

function say(message: string): void {
  console.error(message);
}
