import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { elapsedMs, isHeld } from '../../workflows/state/clock.js';
import { CRITERIA, isProven, MET, PROVEN, SEEDED } from './arbitraries.js';
import { caps, type Event, events, type Step, simulate } from './simulation.js';

const worlds = fc.sample(fc.tuple(caps, fc.array(events, { minLength: 40, maxLength: 40 })), {
  ...SEEDED,
  numRuns: 400,
});
const steps = worlds.flatMap((world) => simulate(...world));

/** The first step that breaks a rule. */
const breach = (rule: (step: Step) => boolean) => steps.find((step) => !rule(step));
const NO_CAPS = { turns: null, timeMs: null, stall: null, costUsd: null, tokens: null };
const quiet = (evaluation = PROVEN): Event => ({ takesMs: 1, mishap: 'none', action: null, evaluation });

test('the simulated goals reach every ending that these rules bear on', () => {
  const endings = new Set(steps.flatMap(({ after }) => after.ending?.state ?? []));
  expect(endings).toEqual(new Set(['met', 'impossible', 'stalled', 'turn_cap', 'time_cap', 'cost_cap', 'cleared']));
});

test('a goal is met only by a proven round on the condition as it now stands', () => {
  const isEarned = ({ before, after, outcome }: Step) =>
    after.ending?.state !== 'met' ||
    before.ending?.state === 'met' ||
    (outcome?.kind === 'evaluated' &&
      outcome.evaluation.revision === after.revision &&
      isProven(CRITERIA, outcome.evaluation));
  expect(breach(isEarned)).toBeUndefined();
});

test('there are never more turns than the cap, and no turn is counted twice or uncounted', () => {
  expect(breach(({ after }) => after.turns <= (after.settings.caps.turns ?? Infinity))).toBeUndefined();
  const countsOnce = ({ before, after, outcome }: Step) =>
    after.turns === before.turns || (after.turns === before.turns + 1 && outcome?.kind === 'evaluated');
  expect(breach(countsOnce)).toBeUndefined();
});

test('nothing is begun past a cap, after an ending, or while a person is needed', () => {
  const mayAct = ({ before, from }: Step) => {
    const { turns, timeMs, stall } = before.settings.caps;
    const isWithin = (used: number, cap: number | null) => used < (cap ?? Infinity);
    const isOpen = before.ending === null && !isHeld(before);
    return (
      isOpen &&
      isWithin(before.turns, turns) &&
      isWithin(elapsedMs(before, from), timeMs) &&
      isWithin(before.strikes, stall)
    );
  };
  expect(breach((step) => !step.activity || mayAct(step))).toBeUndefined();
});

test('the clock never runs backwards, nor faster than time, nor while a person is needed', () => {
  const gain = ({ before, after, from, to }: Step) => elapsedMs(after, to) - elapsedMs(before, from);
  expect(breach((step) => gain(step) >= 0 && gain(step) <= step.to - step.from)).toBeUndefined();
  expect(breach((step) => !isHeld(step.before) || gain(step) === 0)).toBeUndefined();
});

test('a goal with a time cap ends, whatever goes wrong', () => {
  const property = fc.property(fc.array(events, { minLength: 1, maxLength: 8 }), (cycle) => {
    const world = Array.from({ length: 40 }, (_, at) => ({ ...cycle[at % cycle.length], takesMs: 500, action: null }));
    expect(simulate({ ...NO_CAPS, timeMs: 5000 }, world).at(-1)?.after.endedAt).not.toBeNull();
  });
  fc.assert(property, { ...SEEDED, numRuns: 300 });
});

test('a goal with a turn cap ends, whatever the verdicts', () => {
  for (const [, world] of worlds) {
    const last = simulate(
      { ...NO_CAPS, turns: 5 },
      world.map(({ evaluation }) => quiet(evaluation)),
    ).at(-1);
    expect(last?.after.endedAt).not.toBeNull();
  }
});

test('a goal that is met on its last allowed turn is met', () => {
  const notYet = quiet({ ...PROVEN, verdict: { ...MET, verdict: 'not_met' } });
  const last = simulate({ ...NO_CAPS, turns: 2 }, [quiet(), quiet(), notYet, quiet(), quiet(), quiet()]).at(-1);
  expect(last?.after).toMatchObject({ turns: 2, ending: { state: 'met' } });
});
