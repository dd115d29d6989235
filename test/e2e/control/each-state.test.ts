import { expect, test } from '@jest/globals';
import { STATE_PHRASES } from '../../../workflows/state/status.js';
import {
  askUser,
  bash,
  gate,
  httpError,
  type Script,
  type Steered,
  text,
  useSteering,
  wait,
} from '../../support/steered.js';

const scenario = useSteering('shared');

const CONTROLS = [
  ['say', 'Hello'],
  ['amend', '--max-turns', '9'],
  ['approve'],
  ['deny'],
  ['resume'],
  ['pause'],
  ['clear'],
];

/** Refused, with the state and what would work in it. */
const NO = 'refused';
/** The model gets another request. */
const ON = 'goes on';
/** Taken, and the state stays as it is: a request under way is not cut off. */
const SAME = 'same';

// biome-ignore format: a table
const TABLE = [
  //                say   amend approve deny resume pause     clear      what would work
  ['working',       [SAME, SAME, NO,    NO,  NO,    SAME,     'cleared'], 'goal pause'],
  ['evaluating',    [SAME, SAME, NO,    NO,  NO,    SAME,     'cleared'], 'goal pause'],
  ['waiting',       [ON,   SAME, NO,    NO,  NO,    'paused', 'cleared'], 'goal pause'],
  ['needs_approval',[SAME, SAME, ON,    ON,  NO,    'paused', 'cleared'], 'goal approve'],
  ['needs_answer',  [ON,   SAME, NO,    NO,  NO,    'paused', 'cleared'], 'goal say'],
  ['paused',        [SAME, SAME, NO,    NO,  ON,    SAME,     'cleared'], 'goal resume'],
  ['blocked',       [ON,   SAME, NO,    NO,  ON,    'paused', 'cleared'], 'goal resume'],
  ['met',           [ON,   SAME, NO,    NO,  ON,    NO,       SAME],      'goal resume'],
] as const;

/** Each comes back to its state whenever it goes on. */
const SCRIPTS: Record<string, Script> = {
  working: { work: gate().hold(text('Never sent.')) },
  evaluating: { verdict: gate().hold(text('Never sent.')) },
  waiting: { work: wait(3600) },
  needs_approval: { work: bash('true', { outside_sandbox: true }) },
  needs_answer: { work: askUser('Which?') },
  paused: { work: wait(3600) },
  blocked: { work: httpError(401) },
  met: {},
};

test.concurrent.each(TABLE)('each control, while %s', async (state, effects, advice) => {
  const user = await scenario(SCRIPTS[state]);
  await user.start('it is done');
  await user.eventually('a request', () => user.requests(state === 'evaluating' ? 'verdict' : 'work').length);

  for (const [column, control] of CONTROLS.entries()) {
    await enter(user, state);
    const [effect, before] = [effects[column], user.requests().length];
    const { exitCode, stderr } = await user.goal(...control);
    expect({ control, exitCode }).toEqual({ control, exitCode: effect === NO ? 2 : 0 });
    expect(stderr.replace(/\s+/g, ' ')).toMatch(
      effect === NO ? new RegExp(`${STATE_PHRASES[state]}\\..*${advice}`) : /^$/,
    );

    const hasGoneOn = () => user.requests().length > before;
    if (effect === ON) await user.eventually(`${control[0]} to go on`, hasGoneOn);
    const seen = hasGoneOn() ? ON : user.view().state;
    expect({ control, seen }).toEqual({ control, seen: effect === NO || effect === SAME ? state : effect });
    if (effect === 'paused') await user.order('resume');
  }
});

async function enter(user: Steered, state: string): Promise<void> {
  if (state === 'paused' && user.view().state !== state) {
    await user.reach('waiting');
    await user.order('pause');
  }
  await user.reach(state);
}
