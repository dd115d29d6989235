import { expect, test } from '@jest/globals';
import type { Conversation } from '../../../activities/journal/conversation.js';
import { ProviderLog } from '../../../activities/journal/provider-log.js';
import { maxTokensFor } from '../../../activities/work/builtin/step.js';

test.each([
  [1_000_000, 128_000, 140_000, 128_000],
  [200_000, 128_000, 130_000, 70_000],
  [200_000, 64_000, 190_000, 32_000],
  [128_000, 8192, 1000, 8192],
])(
  'a context of %d and a limit of %d give a prompt of %d room for %d',
  (contextTokens, maxOutputTokens, size, room) => {
    const conversation = { discarded: 0, estimatedTokens: size, uncountedBytes: 0 } as Conversation;
    expect(maxTokensFor(conversation, { contextTokens, maxOutputTokens }, new ProviderLog())).toBe(room);
  },
);
