import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { redactor } from '../../../../activities/sandbox/secrets/variables.js';
import { openCapture } from '../../../../activities/sandbox/shell/capture.js';
import { present } from '../../../../activities/sandbox/shell/output.js';
import { scene } from './scene.js';

const SECRET = 'QWERTY-ZXCVB-QWERTY-ZXCVB';
const redact = redactor({ MY_TOKEN: SECRET });

function show(content, spills, half) {
  const capture = openCapture(half);
  capture.add(Buffer.from(content));
  return present(capture.take(), redact, spills);
}

test('a capture keeps both ends, however the bytes arrive', () => {
  const property = fc.property(fc.array(fc.uint8Array({ maxLength: 30 })), (chunks) => {
    const capture = openCapture(16);
    for (const chunk of chunks) capture.add(Buffer.from(chunk));
    const all = Buffer.concat(chunks);
    const { head, dropped, tail } = capture.take();
    expect(dropped).toBe(Math.max(0, all.length - 32));
    expect([...head, ...tail]).toEqual(dropped ? [...all.subarray(0, 16), ...all.subarray(-16)] : [...all]);
  });
  fc.assert(property, { seed: 1 });
});

test('long output is cut between lines and spilled whole', () => {
  const text = Array.from({ length: 9000 }, (_, index) => `line ${index}\n`).join('');
  const { output, spill } = show(text, scene().root);
  expect(output).toMatch(/^(line \d+\n)+\[[\d,]+ characters cut\. The whole output is in \S+\]\n(line \d+\n)+$/);
  expect(output).toContain('line 8999');
  expect(readFileSync(spill, 'utf8')).toBe(text);
});

test('no cut leaves part of a secret, or half a character', () => {
  const { root } = scene();
  for (let shift = 0; shift < 30; shift++) {
    const { output, spill } = show('.'.repeat(shift) + `${SECRET}😀`.repeat(4000), root, 30_000);
    expect(output.replace(spill, '') + readFileSync(spill, 'utf8')).not.toMatch(/[QWZXCVB]/);
    expect(output.isWellFormed()).toBe(true);
  }
});

test('colours go before redaction, and control characters become harmless', () => {
  const { root } = scene();
  const coloured = `\x1b[1;31m${SECRET.slice(0, 9)}\x1b[m${SECRET.slice(9)}\x1b]0;title\x07\r\na\0\x1bc\tb`;
  expect(show(coloured, root).output).toBe('[redacted MY_TOKEN]\na\ufffdc\tb');
  const binary = Buffer.from(fc.sample(fc.noBias(fc.nat(255)), { seed: 1, numRuns: 10_000 }));
  expect(show(binary, root).output.length).toBeLessThan(2200);
});

test("a goal's oldest spills make way, and a spill that cannot be saved costs no result", () => {
  const { workspace } = scene();
  const text = 'x'.repeat(4 << 20);
  const spills = Array.from({ length: 18 }, () => show(text, workspace).spill);
  const kept = readdirSync(workspace).map((name) => join(workspace, name));
  expect(kept.reduce((sum, path) => sum + statSync(path).size, 0)).toBe(64 << 20);
  expect(kept).toContain(spills.at(-1));
  expect(show(text, join(workspace, 'gone'))).toEqual({ output: expect.stringContaining('characters cut.]') });
});
