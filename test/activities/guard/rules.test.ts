import { CATEGORIES } from '../../../activities/guard/rules/index.js';
import { createWorkspace } from './workspace.js';

let shop;
beforeAll(async () => {
  shop = await createWorkspace();
});
afterAll(() => shop.remove());

const rules = CATEGORIES.flatMap(({ name, rules }) => rules.map((rule) => ({ category: name, ...rule })));

describe.each(rules)('$category: $reason', ({ category, reason, pauses, passes }) => {
  test.each(pauses)('pauses for %j', async (command) => {
    expect(await shop.clear(command)).toMatchObject({
      decision: 'pause',
      category,
      operation: expect.stringContaining(reason),
      scope: expect.stringMatching(/\S/),
    });
  });

  test.each(passes)('passes %j', async (command) => {
    expect({ ...(await shop.clear(command)), hits: undefined }).toEqual({ decision: 'allow', outside: false });
  });
});
