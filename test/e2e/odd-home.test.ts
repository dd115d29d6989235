import { existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { askUser, bash, turns, useStack } from '../support/e2e.js';

const scenario = useStack();

test('a home whose path has the special characters of a URL keeps its database, and its goals', async () => {
  const user = await scenario({ work: turns([bash('echo once >> ran'), askUser('May I?'), bash('true')]) });
  const parent = join(user.stack.root, 'homes');
  const name = 'a%20b c#d?mode=ro&e=%zz';
  const stack = join(parent, name, 'stack');
  mkdirSync(parent);
  Object.assign(user.env ?? {}, { GOAL_HOME: join(parent, name) });
  try {
    const { usage } = await user.finish('it is done');
    await user.goal('down');
    expect([readdirSync(parent), existsSync(join(stack, 'temporal.db'))]).toEqual([[name], true]);

    // As version 0.1.0 left such a home: its goals name runs of a database that lies outside it.
    renameSync(join(stack, 'temporal.db'), join(parent, 'a b c'));
    await user.goal('up');
    await user.goal('say', 'Yes.');
    expect(await user.until('met')).toMatchObject({ turns: 1, usage: { work: { requests: usage.work.requests + 2 } } });
    expect(user.workspace.read('ran')).toBe('once\n');
  } finally {
    await user.goal('down');
  }
});
