import type { Settings } from '../../store/settings.js';
import type { Approvals } from '../approvals/approvals.js';
import type { Calls } from '../calls.js';
import type { SharedWorkspace } from '../workspace/shared-workspace.js';
import type { TurnCheckpoints } from '../workspace/turn-checkpoints.js';
import { callText, mcpDecision } from './permission.js';
import type { McpUser } from './server-tools.js';
import type { McpServers } from './servers.js';

/** The working model's calls are approved, journaled and accounted for as its commands are. */
export function workingUser(
  { mcp, shared, checkpoints }: { mcp: McpServers; shared: SharedWorkspace; checkpoints: TurnCheckpoints },
  calls: Calls,
  approvals: Approvals,
  settings: Settings,
): McpUser {
  return {
    role: 'work',
    servers: async () => mcp,
    offers: () => true,
    changing: (work) => checkpoints.start().then(() => shared.asGoal([], work)),
    hasBegun: (call) => calls.started(call) !== undefined,
    once(call, wanted, act) {
      // A call does not depend on where the shell stands, so neither does its approval.
      const proposal = { call: call.id, what: callText(wanted), cwd: settings.workspace };
      const authorize = (): ReturnType<Approvals['decide']> =>
        approvals.decide(proposal, mcpDecision(wanted, settings));
      return calls.once(call, { tool: 'mcp', what: proposal.what, authorize, act });
    },
  };
}
