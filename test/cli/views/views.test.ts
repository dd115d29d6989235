import { stripVTControlCharacters } from 'node:util';
import { afterAll, afterEach, expect, test } from '@jest/globals';
import fc from 'fast-check';
import stringWidth from 'string-width';
import type { FullStatus } from '../../../activities/store/local-status.js';
import { newGoal } from '../../../workflows/state/goal.js';
import { statusOf } from '../../../workflows/state/status.js';

const { stdout, env } = process;
const real = { isTTY: stdout.isTTY, columns: stdout.columns };
Object.assign(stdout, { isTTY: true, columns: 80 });
Object.assign(env, { TERM: 'xterm', NO_COLOR: '' });
afterEach(() => void (env.NO_COLOR = ''));
afterAll(() => void Object.assign(stdout, real));

// Imported only now, since the layout libraries are loaded for a terminal alone.
const { statusText } = await import('../../../cli/views/status.js');
const { listText } = await import('../../../cli/views/list.js');
const { livePanel } = await import('../../../cli/views/live.js');
const { hanging } = await import('../../../cli/views/terminal.js');
const { transcriber } = await import('../../../cli/views/transcript.js');
const { visibleJson } = await import('../../../cli/views/visible.js');

const PIECES = [
  '\x1b[2J',
  '\x1b]52;c;eA==\x07',
  '\x9b',
  '\r',
  '\b',
  '\u202e',
  '\n',
  '\t',
  ' '.repeat(70),
  '漢字',
  '😀',
];
const UNITS = [...PIECES, 'word ', 'x'.repeat(90), '\nRuns '];
const hostile = fc.string({ unit: fc.constantFrom(...UNITS), minLength: 1 });
// Laying out a screen is slow, so the runs are few. The example makes sure that every piece is tried.
const SEEDED = { seed: 2, numRuns: 15, examples: [[UNITS.join('')]] satisfies [string][] };

function viewWith(text: string, more: Partial<FullStatus> = {}): FullStatus {
  const caps = { turns: 25, timeMs: 60_000, costUsd: 50, tokens: null, stall: 4 };
  const texts = { condition: text, checks: [text], workspace: `/${text}`, model: 'm', evaluatorModel: 'e' };
  const approval = { id: 'a', category: 'Publishing', operation: text, scope: text, command: text, cwd: text };
  return {
    ...statusOf(newGoal('abc123-x', { kind: 'goal', caps, everyMs: null, ...texts }, 0), 1000),
    reason: text,
    criteria: [{ id: 'C1', kind: 'end_state', text, met: false, evidence: [] }],
    pending: { kind: 'approval', outsideSandbox: true, ...approval },
    doing: { what: text, since: 0 },
    aftermath: { changes: null, outside: [text] },
    workerPid: 1,
    host: null,
    ...more,
  };
}

function screens(text: string): string {
  const status = viewWith(text);
  const remote = viewWith(text, { state: 'needs_approval', host: text, turns: 2000 });
  return [statusText(status), statusText(remote), listText([status, remote]), livePanel(status, 'hint')].join('\n');
}

test('under NO_COLOR no control reaches the terminal, whatever the text', () => {
  env.NO_COLOR = '1';
  fc.assert(
    fc.property(hostile, (text) => expect(screens(text)).not.toMatch(/[^\P{Cc}\n]|\u202e/u)),
    SEEDED,
  );
});

test('every line fits 80 columns, and no text can pass for a label', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const shown = stripVTControlCharacters(screens(text));
      expect(shown.split('\n').filter((line) => stringWidth(line) > 80)).toEqual([]);
      expect(shown.match(/^Runs /gm)).toHaveLength(2);
    }),
    SEEDED,
  );
});

test('JSON keeps the text, and has no raw control', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(JSON.parse(visibleJson(`${text}\u{e0041}`))).toBe(`${text}\u{e0041}`);
      expect(visibleJson(text)).not.toMatch(/\p{Cc}|\u202e/u);
    }),
    { ...SEEDED, numRuns: 60 },
  );
});

test('a terminal gets colour, and a control is spelled out', () => {
  const shown = statusText(viewWith('a\x1b[2Jb'));

  expect(shown).toContain('\x1b[36mworking');
  expect(shown).toContain(String.raw`a\x1b[2Jb`);
});

test.each<[Partial<FullStatus>, string]>([
  [{ state: 'turn_cap', turns: 25 }, 'goal resume abc123 --max-turns 50'],
  [{ state: 'time_cap', elapsedMs: 45 * 60_000 + 20 }, 'goal resume abc123 --max-time 1h30m'],
  [{ state: 'cost_cap' }, 'goal resume abc123 --max-cost 100'],
  [{ state: 'needs_approval' }, 'goal approve abc123'],
  [{ workerPid: null }, 'goal up'],
])('the first next step for %j is `%s`', (more, command) => {
  expect(stripVTControlCharacters(statusText(viewWith('x', more)))).toContain(`Next       ${command}  `);
});

test('a suggested command is never split between two lines', () => {
  const lead = 'word '.repeat(14).trim();

  expect(hanging('', 0, `${lead} \`goal diff abc123\`.`)).toBe(`${lead}\n\`goal diff abc123\`.`);
});

test('the transcript wraps beside its times, so that long output cannot pass for an entry', () => {
  const entry = {
    type: 'result',
    role: 'work',
    at: 0,
    content: [{ type: 'text', text: `${'x'.repeat(71)}12:00:00 ended: met` }],
  };

  expect(stripVTControlCharacters(transcriber()(entry))).toMatch(/^ {9}x{71}\n {9}12:00:00 ended: met\n$/);
});

test('the live panel names the state once', () => {
  expect(livePanel(viewWith('x', { state: 'evaluating', prepared: true }), '').match(/evaluating/g)).toHaveLength(1);
});
