import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { askUser, bash, httpError, inOrder, met, notMet, turns, wait } from '../support/model/index.js';
import { sum } from '../bench/figures.js';
import { folderOf, send } from '../e2e/recovery/parts.js';
import { eventually } from '../support/eventually.js';
import { Scenario, type ScenarioOptions } from '../support/scenario.js';
import { Stack } from '../support/stack.js';
import type { Fixture, JournalWitness } from './fixtures.js';
import { scrub } from './scrub.js';

const EVENTFUL: ScenarioOptions = {
  files: { 'notes/plan.txt': 'A plan.\n' },
  work: inOrder(
    httpError(529),
    turns(
      [bash('rm -rf notes'), askUser('Which name?'), wait(1)],
      [bash('touch begun; sleep 600'), bash('touch done')],
    ),
  ),
  verdict: inOrder(notMet('The file is missing.'), met()),
  audit: turns([bash('ls'), met()]),
};

/** Stores the histories of a few goals, and the journal of one. */
export async function recordHistories(fixture: Fixture): Promise<void> {
  const stack = new Stack();
  try {
    await recordOn(stack, fixture);
  } finally {
    await stack.dispose();
  }
}

async function recordOn(stack: Stack, fixture: Fixture): Promise<void> {
  const { workflow } = await stack.temporal();
  mkdirSync(fixture.histories);

  await record('met-after-every-kind-of-hold', EVENTFUL, async (user) => {
    const { id } = await user.finish('done exists', '--check', 'test -e done');
    await user.goal('approve');
    await user.until('needs_answer');
    await user.goal('say', 'Call it done.');
    await eventually('the command', () => user.workspace.has('begun'));
    await send('SIGKILL', stack, 'worker');
    await user.until('met');
    saveJournal(fixture, user, id);
  });

  await record('time-cap', { work: bash('sleep 600') }, ({ finish }) => finish('it is done', '--max-time', '2s'));

  await record('cancelled-while-paused', { work: wait(600) }, async ({ start, goal, until }) => {
    const { id } = await start('it is done');
    await until('waiting');
    await goal('pause');
    await workflow.getHandle(id).cancel();
  });

  await record('continued-as-new', { work: turns([askUser('May I?'), bash('true')]) }, async ({ finish, goal }) => {
    const handle = workflow.getHandle((await finish('it is done')).id);
    const { runId } = await handle.describe();
    while ((await handle.describe()).runId === runId) await handle.signal('announce');
    await goal('say', 'Yes.');
  });

  await record('queued-behind-another', { work: turns([wait(1), bash('true')]) }, async ({ start, until }) => {
    const first = await start('the first is done', '--queue', '--check', 'true');
    await until('met', await start('the second is done', '--after', first.id));
  });

  /** Stores the history of the goal's last run. */
  async function record(name: string, options: ScenarioOptions, play: (user: Scenario) => Promise<unknown>) {
    const user = await Scenario.create(stack, options);
    try {
      await play(user);
      const handle = workflow.getHandle((await user.status()).id);
      await handle.result();
      const json = scrub(historyToJSON(await handle.fetchHistory()), user);
      const events = JSON.parse(json).events.map((event: unknown) => JSON.stringify(event));
      writeFileSync(join(fixture.histories, `${name}.json`), `{"events":[\n${events.join(',\n')}\n]}\n`);
    } finally {
      await user.dispose();
    }
  }
}

function saveJournal(fixture: Fixture, user: Scenario, id: string): void {
  const { bills } = user.model;
  const { system, body } = user.model.requestsOf('work').at(-1)!;
  const outputTokens = sum(bills.map(({ output }) => output));
  const witness: JournalWitness = { requests: bills.length, outputTokens, system, messages: [...body.messages] };
  const json = JSON.stringify(witness, (key, value) => (key === 'cache_control' ? undefined : value), 2);
  writeFileSync(fixture.journalWitness, `${scrub(json, user)}\n`);
  writeFileSync(fixture.journal, scrub(readFileSync(folderOf(user.stack, id).journal, 'utf8'), user));
}
