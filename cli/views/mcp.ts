import { oneLine, some } from '../../workflows/words.js';
import type { McpChoice } from '../settings/mcp/choose.js';
import { targetOf } from '../../activities/store/mcp-server.js';
import { allowsSomeOf, isMcpPattern } from '../../activities/tools/mcp/permission.js';
import { visible } from './visible.js';

/** The `mcp` field of `start --json`. */
export function mcpJson({ on, off }: McpChoice): object {
  const shown = on.map((server) => {
    const { name, source, type, secrets } = server;
    return { name, source, type, target: targetOf(server), secrets };
  });
  return { on: shown, off };
}

/** What is on, where it comes from and what it gets, and what was left off. */
export function mcpText({ on, off }: McpChoice, allow: readonly string[]): string {
  const lines = on.flatMap((server) => [
    `${server.name}: ${oneLine(targetOf(server), 500)}`,
    `  from ${server.source}${server.secrets.length > 0 ? `, with ${server.secrets.join(', ')}` : ''}`,
    ...(allow.some((pattern) => allowsSomeOf(pattern, server.name))
      ? []
      : [`  a call that is not read-only waits for you, unless you give --allow "mcp ${server.name} *"`]),
  ]);
  const names = off.map(({ name }) => oneLine(name, 60));
  if (names.length > 0) lines.push(`left off: ${some(names, 20)} (--mcp NAME turns one on)`);
  return visible(lines.join('\n'));
}

export function mcpWarnings({ on, faults }: McpChoice, allow: readonly string[]): string[] {
  const idle = allow.filter((pattern) => isMcpPattern(pattern) && !on.some(({ name }) => allowsSomeOf(pattern, name)));
  const why = 'covers no tool of a server that is on. Its form is "mcp SERVER TOOL", with * for any.';
  return [...faults, ...(on.length > 0 ? idle : []).map((pattern) => `--allow "${pattern}" ${why}`)];
}
