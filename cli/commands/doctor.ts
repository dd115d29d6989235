import { paragraphs } from '../../workflows/words.js';
import { type DoctorResult, runDoctorChecks } from '../doctor/checks.js';
import { EXIT } from '../exit-codes.js';
import type { Invocation } from '../invocation.js';
import { asTyped } from '../settings/flags.js';
import { paint, print, printJson, type Row, rows } from '../views/terminal.js';
import { visible } from '../views/visible.js';

const MARKS = { ok: paint('green', '✓'), note: paint('yellow', '!'), problem: paint('red', '✗') };

export async function doctor(invocation: Invocation): Promise<number> {
  const results = await runDoctorChecks(invocation);
  const ok = results.every(({ status }) => status !== 'problem');
  const row = ({ name, status, detail, mend }: DoctorResult): Row => [
    name,
    visible([detail, mend].filter(Boolean).join(' ')),
    MARKS[status],
  ];
  const ready = `Ready: ${['goal start "CONDITION"', ...asTyped(invocation.options)].join(' ')}`;
  // Outside the table, whose lines are wrapped, so that they can be copied.
  const commands = results.map(
    ({ name, command }) => command && `To fix "${name}", paste this:\n\n  ${visible(command)}`,
  );
  const last = ok ? ready : 'Fix what is marked ✗, then run `goal doctor` again.';
  if (invocation.options.json) printJson({ ok, checks: results });
  else print(paragraphs(rows(...results.map(row)), ...commands, last));
  return ok ? EXIT.ok : EXIT.fault;
}
