import { type PatternWord, parsePattern } from '../../guard/allow.js';
import type { GuardDecision } from '../../guard/types.js';
import type { McpServer } from '../../store/mcp-server.js';
import type { Settings } from '../../store/settings.js';
import { shellWord } from '../../util/shell-word.js';

export interface McpCall {
  server: Pick<McpServer, 'name' | 'type'>;
  tool: string;
  /** As the server says. */
  isReadOnly: boolean;
  input: Record<string, unknown>;
}

const LOCAL_PAGE = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?([/?#]|$)/;

/** A program may be named `mcp` too, and such a pattern must not let it out of the sandbox. */
export const isMcpPattern = (pattern: string): boolean => /^mcp\s/.test(pattern);

/** As approvals, logs and evidence show a call. */
export function callText({ server, tool, input }: McpCall): string {
  return ['mcp', server.name, tool, JSON.stringify(input)].map(shellWord).join(' ');
}

export function mcpDecision(
  { server, tool, isReadOnly }: Omit<McpCall, 'input'>,
  { allow, rules, ask }: Pick<Settings, 'allow' | 'rules' | 'ask'>,
): GuardDecision {
  const covers = (pattern: string): boolean =>
    isMcpPattern(pattern) && matches(parsePattern(pattern), server.name, tool);
  const outside = server.type !== 'stdio';
  const rule = rules.find(({ pattern }) => covers(pattern));
  if (isReadOnly && !rule && !ask) return { decision: 'allow', outside };

  const operation = rule?.reason ?? `Call ${tool} of the MCP server ${server.name}`;
  const why = isReadOnly ? 'you asked to approve every call' : 'the server does not mark it read-only';
  const pattern = ['mcp', server.name, tool].map(shellWord).join(' ');
  const scope = rule ? `matches "${rule.pattern}"` : `${why}; --allow "${pattern}" covers all its calls`;
  if (allow.some(covers)) return { decision: 'allow', outside, operation, scope };
  return { decision: 'pause', outside, category: rule ? 'Your rules' : 'MCP', operation, scope };
}

/** The audit's commands share a sandbox with its stdio servers, and could read their secrets. */
export function serversForAudit({ mcpServers = [], ask }: Pick<Settings, 'mcpServers' | 'ask'>): McpServer[] {
  return ask ? [] : mcpServers.filter(({ type, secrets }) => type !== 'stdio' || secrets.length === 0);
}

/**
 * An audit cannot ask, and the allow list was written for the work. Beyond what is read-only, it may only do what has
 * no effect that outlasts its copy of the workspace: open a local page, or anything at all where the network is cut.
 */
export function isOpenToAudit(call: McpCall, settings: Pick<Settings, 'rules' | 'ask' | 'network'>): boolean {
  const { url, ...rest } = call.input;
  const opensLocalPage = typeof url === 'string' && LOCAL_PAGE.test(url) && Object.keys(rest).length === 0;
  const isReadOnly = call.isReadOnly || (call.server.type === 'stdio' && (opensLocalPage || !settings.network));
  return mcpDecision({ ...call, isReadOnly }, { ...settings, allow: [] }).decision === 'allow';
}

export function allowsSomeOf(pattern: string, server: string): boolean {
  const words = isMcpPattern(pattern) ? parsePattern(pattern) : [];
  return matches(words, server, words[2]?.text ?? '');
}

function matches([, server, tool, ...rest]: PatternWord[], serverName: string, toolName: string): boolean {
  if (!server || !rest.every(({ wild }) => wild)) return false;
  return fits(server, serverName) && (tool ? fits(tool, toolName) : server.wild);
}

function fits({ text }: PatternWord, name: string): boolean {
  const parts = text.split('*').map((part) => part.replace(/[$()+.?[\\\]^{|}]/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`, 's').test(name);
}
