import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { builtPath } from '../../activities/util/install.js';
import { openHome } from '../../activities/store/home.js';
import { findBubblewrap } from '../../activities/sandbox/shell/bubblewrap.js';
import { NO_BUBBLEWRAP, probeSandbox } from '../../activities/sandbox/shell/probe.js';
import { ensureTemporal, installBubblewrap } from '../../worker/stack/binaries.js';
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
The false claim was turned down, and the goal was met only on evidence.
The sample and its goal are not kept, so the commands under Next are for show.
For a goal of your own, set ANTHROPIC_API_KEY and run this in your project:

  goal start "<what done means>" --check "<your tests>"`;

/** Runs the real command on a sample project against a scripted model, and leaves nothing. Gives the exit code. */
export async function runDemo({ json }: { json: boolean }): Promise<number> {
  const [home, installing] = [openHome(), { env: process.env, say }];
  const temporal = await ensureTemporal(home, installing);
  if ((await probeSandbox(home, process.env)) === NO_BUBBLEWRAP) await installBubblewrap(home, installing);
  const interrupted = new AbortController();
  const interrupt = (signal: NodeJS.Signals): void => interrupted.abort(128 + constants.signals[signal]);
  for (const signal of SIGNALS) process.on(signal, interrupt);

  const model = await serveScript(story(), process.stdout.isTTY && !json ? READING_PAUSE_MS : 0);
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'goal-demo-')));
  try {
    const stage = await setStage(root, { ...process.env, PATH: pathWithBubblewrap(home) });
    const scripted = {
      GOAL_TEMPORAL_BIN: temporal,
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: 'sk-ant-demo-key',
    };
    say(OPENING);
    const exitCode = await perform({ ...stage, env: { ...stage.env, ...scripted } }, json, interrupted.signal);
    if (interrupted.signal.aborted) return interrupted.signal.reason as number;
    if (exitCode === 0) say(CLOSING);
    return exitCode;
  } finally {
    model.server.close().closeAllConnections();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}

async function perform({ workspace, home, env }: Stage, json: boolean, cancelSignal: AbortSignal): Promise<number> {
  const flags = ['--check', CHECK, '--max-turns', '3', '--wait', ...(json ? ['--json'] : [])];
  if (await probeSandbox(home, env)) {
    say('No sandbox can be had here, so the demo adds --no-sandbox.\n`goal doctor` says why.\n');
    flags.push('--no-sandbox');
  }
  const goal = execa({ cwd: workspace, env, extendEnv: false, reject: false });
  const start = await goal(process.execPath, [MAIN, 'start', CONDITION, ...flags], { stdio: 'inherit', cancelSignal });
  // Detached, so that a second Ctrl-C cannot leave the stack running.
  const down = await goal(process.execPath, [MAIN, 'down'], { detached: true });
  if (down.failed) say(`The demo's stack did not stop: ${down.stderr}`);
  return start.exitCode ?? 1;
}

/** The demo has a state folder of its own, and would miss a bwrap that was installed into the user's. */
function pathWithBubblewrap(home: string): string {
  const bwrap = findBubblewrap(home, process.env);
  return [process.env.PATH, bwrap && dirname(bwrap)].filter(Boolean).join(delimiter);
}

function say(message: string): void {
  console.error(message);
}
