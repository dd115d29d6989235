import type { Body, Lifetime, Part } from './prompt.js';

export interface InputTokens {
  input: number;
  cacheWrite5m: number;
  cacheWrite1h: number;
  cacheRead: number;
}

const MIN_TOKENS = 512;
const LOOKBACK = 20;
const LIFETIME_MS = { '5m': 300_000, '1h': 3_600_000 };
const MAX_ENTRIES = 100_000;

/** The API's prompt cache: written only at breakpoints, and read from at most 20 positions before one. */
export class PromptCache {
  readonly #entries = new Map<string, { lifetime: Lifetime; expires: number }>();

  use(body: Body, parts: readonly Part[], now = Date.now()): InputTokens {
    const breakpoints = parts.filter(({ breakpoint, tokens }) => breakpoint && tokens >= MIN_TOKENS);
    const settings = JSON.stringify([body.tool_choice, body.thinking, body.output_config]);
    const keyOf = ({ path, tokens, prefix }: Part): string =>
      `${body.model} ${tokens} ${prefix} ${path.startsWith('messages') ? settings : ''}`;

    let cacheRead = 0;
    for (const part of breakpoints.flatMap((breakpoint) => lookback(parts, breakpoint))) {
      const entry = this.#entries.get(keyOf(part));
      if (!entry || entry.expires <= now) continue;
      entry.expires = now + LIFETIME_MS[entry.lifetime];
      cacheRead = Math.max(cacheRead, part.tokens);
    }
    for (const part of breakpoints) this.#store(keyOf(part), part.breakpoint ?? '5m', now);

    const longEnd = Math.max(cacheRead, breakpoints.findLast(({ breakpoint }) => breakpoint === '1h')?.tokens ?? 0);
    const end = Math.max(longEnd, breakpoints.at(-1)?.tokens ?? 0);
    const input = (parts.at(-1)?.tokens ?? 0) - end;
    return { input, cacheWrite5m: end - longEnd, cacheWrite1h: longEnd - cacheRead, cacheRead };
  }

  #store(key: string, lifetime: Lifetime, now: number): void {
    this.#entries.delete(key);
    this.#entries.set(key, { lifetime, expires: now + LIFETIME_MS[lifetime] });
    if (this.#entries.size > MAX_ENTRIES) this.#entries.delete(this.#entries.keys().next().value ?? key);
  }
}

/** A run of tool calls, or of their results, counts as one position. */
function lookback(parts: readonly Part[], breakpoint: Part): Part[] {
  const end = parts.lastIndexOf(breakpoint);
  let start = end;
  for (let positions = 0; start > 0 && positions < LOOKBACK; start--) {
    const type = parts[start]?.block?.type;
    const inRun = (type === 'tool_use' || type === 'tool_result') && parts[start - 1]?.block?.type === type;
    if (!inRun) positions++;
  }
  return parts.slice(start, end + 1);
}
