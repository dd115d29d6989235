import type { ChangesTo } from '../../workflows/state/after-action.js';
import type { PublicSettings } from '../../workflows/state/goal.js';
import type { UserRule } from '../guard/types.js';
import type { McpServer } from './mcp-server.js';

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;

/** US dollars per million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheWrite: number;
  cacheWriteHour: number;
  cacheRead: number;
}

export interface ModelFacts {
  price?: Price;
  contextTokens?: number;
  maxOutputTokens?: number;
}

/** All that the user has asked and allowed. */
export interface Settings extends PublicSettings {
  cwd: string;
  checkTimeoutMs: number;
  protect: string[];
  effort: (typeof EFFORTS)[number] | null;
  allow: string[];
  ask: boolean;
  unattended: boolean;
  notify: string | null;
  passEnv: string[];
  read: string[];
  write: string[];
  network: boolean;
  sandbox: boolean;
  compactAtTokens: number;
  rules: UserRule[];
  models: Record<string, ModelFacts>;
  mcpServers?: McpServer[];
}

export type Changes = ChangesTo<Settings>;
