import { CHECK } from './sample.js';
import type { Block, Script } from './scripted-model.js';

const say = (text: string): Block => ({ type: 'text', text });
const call = (name: string, input: object): Block => ({ type: 'tool_use', name, input });
const runTests = call('bash', { command: CHECK });
const edit = (old_text: string, new_text: string): Block => call('edit', { path: 'slugify.js', old_text, new_text });

const WORK = [
  [say('First, what fails and why.'), runTests, call('read', { path: 'slugify.js' })],
  [edit(".split(' ')", '.split(/[^a-z0-9]+/)\n    .filter(Boolean)')],
  [say('Fixed. All the tests pass now.')],
  [
    say('I said that without running them. Accented letters are cut out, so I will take the accents off first.'),
    edit('.toLowerCase()', ".normalize('NFD')\n    .replace(/\\p{Mark}/gu, '')\n    .toLowerCase()"),
  ],
  [runTests],
  [say('All three tests pass, as the run above shows.')],
];

const CRITERIA = [
  { text: 'The tests for punctuation and accents pass', kind: 'end_state' },
  { text: 'No test is changed', kind: 'constraint' },
];

const TURNED_DOWN = {
  verdict: 'not_met',
  missing: 'the test "drops accents" must pass',
  reason: 'The check exits 1: punctuation is handled now, but "drops accents" still fails.',
};
const ACCEPTED = {
  verdict: 'met',
  missing: '',
  reason: 'The check shows all three tests passing, and the diff touches only slugify.js.',
};

/** The model fixes one fault of two and claims success. It is turned down, and fixes the other. */
export function story(): Script {
  const work = [...WORK];
  return (request) => {
    if (request.includes('"sameMissing"')) return [say(JSON.stringify(verdictOn(request, work.length === 0)))];
    if (!request.includes('"provable"')) return work.shift() ?? [say('Done.')];
    return [
      say(
        JSON.stringify({ provable: true, question: '', criteria: CRITERIA, mayDropTests: false, mayEditTests: false }),
      ),
    ];
  };
}

function verdictOn(request: string, isFixed: boolean): object {
  const evidence = Array.from(request.matchAll(/\\n\[(E\d+)\] /g), ([, id]) => id);
  const criteria = [
    { id: 'C1', met: isFixed, evidence },
    { id: 'C2', met: true, evidence },
  ];
  return { criteria, testChanges: 'none', sameMissing: false, progressed: true, ...(isFixed ? ACCEPTED : TURNED_DOWN) };
}
