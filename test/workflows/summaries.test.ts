import { expect, test } from '@jest/globals';
import { endingSummary } from '../../workflows/ui/summaries.js';

test.each(['語', '🙂', '\u0001', '\ud800', '"'])("a summary of %j stays within the server's limit", (character) => {
  const summary = endingSummary({ state: 'met', reason: character.repeat(1000) });
  expect(Buffer.byteLength(JSON.stringify(summary))).toBeLessThan(300);
});
