import { randomBytes } from 'node:crypto';
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Captured } from './capture.js';
import type { CommandResult } from './types.js';

const SHOWN_CHARS = 16_000;
const SHOWN_CHARS_OF_BINARY = 2_000;
const SPILL_BYTES_A_GOAL = 64 << 20;
/** A secret that the cut went through cannot be recognised, so this much is also dropped on either side of it. */
const GAP_MARGIN = 4096;

// oxlint-disable no-control-regex
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]{0,64}[ -/]?[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\([AB0])/g;
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffd]+/g;

/** Turns a command's bytes into what the model is shown. Where that is cut, the whole goes to a file in `spills`. */
export function present(
  { head, dropped, tail }: Captured,
  redact: (text: string) => string,
  spills: string,
): Pick<CommandResult, 'output' | 'spill'> {
  const clean = (bytes: Buffer): string => redact(printable(bytes.toString()));
  const gap = `\n[About ${withCommas(dropped)} bytes from the middle were not kept.]\n`;
  const whole = dropped ? clean(head).slice(0, -GAP_MARGIN) + gap + clean(tail).slice(GAP_MARGIN) : clean(head);

  const room = looksBinary(whole.slice(0, SHOWN_CHARS)) ? SHOWN_CHARS_OF_BINARY : SHOWN_CHARS;
  if (whole.length <= room) return { output: whole.toWellFormed() };

  // A failure is most often explained at the end, so the tail gets more.
  const first = whole.slice(0, room * 0.35).replace(/\n[^\n]{0,200}$/, '');
  const last = whole.slice(-room * 0.6).replace(/^[^\n]{0,200}\n/, '');
  const spill = save(whole, spills);
  const cut = withCommas(whole.length - first.length - last.length + dropped);
  const rest = spill ? ` ${dropped ? 'More of the output' : 'The whole output'} is in ${spill}` : '';
  return { output: `${first}\n[${cut} characters cut.${rest}]\n${last}`.toWellFormed(), spill };
}

function printable(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, '').replace(/\r\n?/g, '\n').replace(UNPRINTABLE, '\ufffd');
}

function looksBinary(text: string): boolean {
  return text.split('\ufffd').length > text.length / 8;
}

function withCommas(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Undefined if it cannot be saved: a full disk must not cost the result of a command that has run. */
function save(text: string, spills: string): string | undefined {
  const path = join(spills, `${Date.now().toString(36)}-${randomBytes(2).toString('hex')}.txt`);
  try {
    let used = Buffer.byteLength(text);
    for (const name of readdirSync(spills).sort().reverse()) {
      used += statSync(join(spills, name)).size;
      if (used > SPILL_BYTES_A_GOAL) rmSync(join(spills, name));
    }
    writeFileSync(path, text, { mode: 0o600, flag: 'wx' });
    return path;
  } catch {
    return undefined;
  }
}
