import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { readyWorkerBuild } from '../../../worker/stack/worker-claim.js';
import { eventually } from '../../support/eventually.js';
import { Scenario, type ScenarioOptions } from '../../support/scenario.js';
import type { Stack } from '../../support/stack.js';

export interface Stage {
  scenario: (options?: ScenarioOptions) => Promise<Scenario>;
  /** Waits until every story has come this far, and then for the outage. `meanwhile` runs while it lasts. */
  outage: (meanwhile?: () => unknown) => Promise<void>;
}

type Story = (stage: Stage) => Promise<void>;

const TIMEOUT_MS = 120_000;

/**
 * Makes a test of each story. The stories begin side by side, go through one outage together, and end one at a time,
 * since bringing a stack back costs more than all the rest of a test. Call it once in a file or a `describe`.
 */
export function testWithOneOutage(
  stack: Stack,
  { begin, end }: { begin?: () => Promise<unknown>; end: () => Promise<unknown> },
  stories: Record<string, Story>,
): void {
  const scenarios: Scenario[] = [];
  const endings = new Map<string, () => Promise<void>>();

  async function scenario(options?: ScenarioOptions): Promise<Scenario> {
    const created = await Scenario.create(stack, options);
    scenarios.push(created);
    return created;
  }

  beforeAll(async () => {
    const steps: (() => unknown)[] = [];
    const arrivals = Object.entries(stories).map(([name, story]) => {
      const [arrived, over] = [latch(), latch()];
      const outage: Stage['outage'] = async (meanwhile) => {
        const failures: unknown[] = [];
        steps.push(() =>
          Promise.resolve()
            .then(meanwhile)
            .catch((error) => failures.push(error)),
        );
        arrived.open();
        await over.opened;
        if (failures.length > 0) throw failures[0];
      };
      const result = story({ scenario, outage });
      endings.set(name, () => {
        over.open();
        return result;
      });
      // A story that fails early must not hold up the others. Its own test reports the failure.
      return Promise.race([arrived.opened, result.catch(() => {})]);
    });
    await Promise.all(arrivals);
    await begin?.();
    for (const step of steps) await step();
    await end();
    await eventually('a worker', () => readyWorkerBuild(stack.home));
  }, TIMEOUT_MS);

  afterAll(() => Promise.all(scenarios.map((each) => each.dispose())));

  test.each(Object.keys(stories))('%s', async (name) => {
    expect.hasAssertions();
    await endings.get(name)?.();
  });
}

function latch() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}
