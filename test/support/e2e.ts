import { afterAll, afterEach, beforeAll } from '@jest/globals';
import { Scenario, type ScenarioOptions } from './scenario.js';
import { Stack } from './stack.js';

export * from './model/index.js';
export * from './command.js';
export * from './eventually.js';
export * from './processes.js';
export * from './scenario.js';
export * from './stack.js';

/**
 * Gives a test file one stack, and each test its scenarios on it. All is torn down afterwards. A file that
 * never stops, kills or lists its stack should pass 'shared'.
 *
 *     const scenario = useStack();
 *
 *     test('is met once the file exists', async () => {
 *       const { finish } = await scenario({ work: turns([bash('touch done')]), verdict: met() });
 *       expect(await finish('done exists')).toMatchObject({ state: 'met', turns: 1 });
 *     });
 */
export function useStack(env?: Record<string, string> | 'shared'): (options?: ScenarioOptions) => Promise<Scenario> {
  let stack: Stack;
  const scenarios: Scenario[] = [];

  beforeAll(() => {
    stack = env === 'shared' ? Stack.shared() : new Stack(env);
  });
  afterEach(() => Promise.all(scenarios.splice(0).map((scenario) => scenario.dispose())));
  afterAll(() => (env === 'shared' ? undefined : stack.dispose()));

  return async (options) => {
    const scenario = await Scenario.create(stack, options);
    scenarios.push(scenario);
    return scenario;
  };
}
