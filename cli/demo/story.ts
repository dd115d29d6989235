import { criteria, met, notMet } from './model/judgments.js';
import { bash, edit, read, text, together } from './model/replies.js';
import { delay, type Script, turns } from './model/script.js';
import { CHECK } from './sample.js';

const FIRST_TURN = [
  together(text('First, what fails and why.'), bash(CHECK), read('slugify.js')),
  edit('slugify.js', ".split(' ')", '.split(/[^a-z0-9]+/)\n    .filter(Boolean)'),
  text('Fixed. All the tests pass now.'),
];

const SECOND_TURN = [
  together(
    text('I said that without running them. Accented letters are cut out, so I will take the accents off first.'),
    edit('slugify.js', '.toLowerCase()', ".normalize('NFD')\n    .replace(/\\p{Mark}/gu, '')\n    .toLowerCase()"),
  ),
  bash(CHECK),
  text('All three tests pass, as the run above shows.'),
];

/** The model mends one fault of two and claims success. It is turned down, and mends the other. */
export function story(pauseMs: number): Script {
  let turn = 1;
  const turnedDown = notMet('the test "drops accents" must pass', {
    unmet: ['C1'],
    reason: 'The model says that all tests pass, but the check shows "drops accents" failing.',
  });
  const accepted = met({ reason: 'The check shows all three tests passing, and the diff touches only slugify.js.' });

  return {
    criteria: delay(
      pauseMs,
      criteria(['The tests for punctuation and accents pass', { text: 'No test is changed', kind: 'constraint' }]),
    ),
    work: (request) => {
      turn = request.turn;
      return delay(pauseMs, turns(FIRST_TURN, SECOND_TURN));
    },
    verdict: delay(pauseMs, () => (turn === 1 ? turnedDown : accepted)),
  };
}
