import type { ChangesTo } from '../../workflows/state/after-action.js';
import type { PublicSettings } from '../../workflows/state/goal.js';
import type { UserRule } from '../guard/types.js';
import { usualInstall } from '../util/usual-install.js';
import type { McpServer } from './mcp-server.js';

export const AGENTS = ['builtin', 'claude'] as const;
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
  /** Runs before all else. Left out, a worktree gets the install that its lock file calls for. Null is none. */
  setup?: string | null;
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
  /** In bytes. Null is no limit. Left out, each has its default. */
  maxMemory?: number | null;
  maxTmp?: number | null;
  compactAtTokens: number;
  /** Left out, it is `builtin`. */
  agent?: (typeof AGENTS)[number];
  /** The user typed a cost cap for this goal, so it may pay beyond their Claude plan. */
  paysOverage?: boolean;
  rules: UserRule[];
  models: Record<string, ModelFacts>;
  mcpServers?: McpServer[];
}

export function setupOf({ setup, worktree, workspace, cwd }: Settings): string | undefined {
  return setup === undefined ? worktree && usualInstall(workspace, cwd) : (setup ?? undefined);
}

export type Changes = ChangesTo<Settings>;

/** The settings that say what commands can reach and use. A shell is built from them, and keeps them for its life. */
export const ACCESS = ['passEnv', 'read', 'write', 'network', 'sandbox', 'maxMemory', 'maxTmp'] as const;

export const changesAccess = (changes: Changes): boolean => ACCESS.some((name) => changes[name] !== undefined);

/** The goal gets another set-up command, or its worktree afresh. */
export const needsSetup = (changes: Changes): boolean => 'setup' in changes || 'worktree' in changes;
