// Puts the parts of an activity together. Each is given only what it uses.
import { homedir } from 'node:os';
import type { Outcome } from '../../workflows/state/after-report.js';
import { auditModelOf } from '../../workflows/state/goal.js';
import { Checkout } from '../checkpoint/scan/repository.js';
import { AuditShell } from '../evaluate/audit-shell.js';
import { changesIn } from '../evaluate/changes.js';
import { Checks } from '../evaluate/checks.js';
import { evaluate, type Judged } from '../evaluate/evaluate.js';
import { Evaluator } from '../evaluate/evaluator.js';
import { fileTools } from '../evaluate/evaluator-tools.js';
import { prepare } from '../evaluate/prepare.js';
import { readProjectContext } from '../evaluate/project-context.js';
import { setUp } from '../evaluate/set-up.js';
import { switchesBranch } from '../guard/branches.js';
import type { GuardContext, GuardDecision } from '../guard/types.js';
import { textOf } from '../journal/conversation.js';
import { Model } from '../model/model.js';
import type { Redact } from '../sandbox/secrets/redact.js';
import { openThrowawayShell, type ThrowawayShell } from '../sandbox/shell/throwaway.js';
import { type Action, settingsAfter } from '../store/actions.js';
import type { McpServer } from '../store/mcp-server.js';
import { Approvals } from '../tools/approvals/approvals.js';
import { guardDecisionOn } from '../tools/approvals/ask-always.js';
import { askUserTool } from '../tools/ask-user.js';
import { bashTool } from '../tools/bash.js';
import { Calls } from '../tools/calls.js';
import { fileChanger } from '../tools/change-file.js';
import { commandRunner } from '../tools/commands.js';
import type { Control } from '../tools/control.js';
import { editTool } from '../tools/edit.js';
import { endLoopTool } from '../tools/end-loop.js';
import { imageShower } from '../tools/images/show-image.js';
import { isMcpPattern, serversForAudit } from '../tools/mcp/permission.js';
import { type McpUser, ServerTools } from '../tools/mcp/server-tools.js';
import { workingUser } from '../tools/mcp/working-user.js';
import { readTool } from '../tools/read.js';
import type { Tools } from '../tools/tool.js';
import { waitTool } from '../tools/wait.js';
import { branchCheck, cutOff, usersOperationIn } from '../tools/workspace/branch.js';
import { usersWork } from '../tools/workspace/users-work.js';
import { writeTool } from '../tools/write.js';
import type { Agent } from '../work/agent.js';
import { BuiltinAgent } from '../work/builtin/agent.js';
import { updatesForModel } from '../work/messages.js';
import { pollWait, workTurn } from '../work/turn.js';
import type { Resources } from './resources.js';

interface Wired {
  prepare(): Promise<Outcome>;
  work(): Promise<Outcome>;
  poll(): Promise<Outcome>;
  evaluate(judged?: Judged): Promise<Outcome>;
  /** Why the goal must not touch the checkout now, if it must not. */
  checkCheckout(): Outcome | undefined;
}

/** The actions, and so the settings, are fixed for one activity: a new action interrupts it. */
export function wire(resources: Resources, actions: readonly Action[], redact: Redact, control: Control): Wired {
  const { journal, shell, files, store, shared, checkpoints, protectedFiles } = resources;
  const { state } = journal;
  const settings = settingsAfter(actions);
  const { workspace, rules } = settings;
  const allow = settings.allow.filter((pattern) => !isMcpPattern(pattern));

  const guardContext = (cwd: string, outside: boolean): GuardContext => {
    const goal = { workspace, allow, rules, ownBranch: settings.worktree?.branch, startedAt: state.goal.startedAt };
    const { tmp, hostPath, isScratch } = shell.layout;
    const command = {
      cwd,
      outside,
      userHome: resources.caller.env.HOME ?? homedir(),
      earlierCommands: state.commands.recent,
    };
    return { ...goal, ...command, tmp, hostPath, isScratch, ...usersWork(resources.folder, goal, store) };
  };
  const checkout = new Checkout(workspace);
  const checkBranch = branchCheck(journal, checkout, (command) =>
    switchesBranch(command, guardContext(state.turn.cwd, false)),
  );
  const approvals = new Approvals(journal, actions, guardContext, redact, settings.ask);
  const model = new Model(resources.provider, journal, resources.images, settings, control.signal);
  const showImage = imageShower(resources.images, control.signal);
  const evaluator = new Evaluator('evaluator', journal, settings, model, control);
  const checks = new Checks(journal, settings, approvals, shell, shared, control);

  const mcpTools = (servers: readonly McpServer[], user: McpUser): Tools =>
    servers.map((server) => new ServerTools(server, user, journal, showImage, control));

  /** The working model's tools. */
  const tools = (): Tools => {
    const calls = new Calls(journal, checkpoints, control);
    const runCommand = commandRunner(shell, shared, state, checkBranch, control);
    const changeFile = fileChanger(files, shared, state, calls, approvals);
    return [
      bashTool(calls, approvals, runCommand),
      readTool(files, state.turn, showImage),
      writeTool(changeFile),
      editTool(changeFile),
      waitTool(calls, approvals, runCommand, state),
      askUserTool(journal, () => updatesForModel(state, settings)),
      ...(settings.kind === 'loop' ? [endLoopTool(journal)] : []),
      ...mcpTools(settings.mcpServers ?? [], workingUser(resources, calls, approvals, settings)),
    ];
  };
  const agent = (): Agent => new BuiltinAgent(journal, settings, model, tools(), control, resources.policy);
  const audit = (): { evaluator: Evaluator; shell: AuditShell; tools: Tools } => {
    const { policy } = resources;
    const open = (): Promise<ThrowawayShell> =>
      openThrowawayShell({ ...policy, folder: `${policy.folder}-audit` }, control.signal);
    const guard = (
      command: string,
      cwd: string,
      { layout: { tmp, hostPath, isScratch } }: ThrowawayShell,
    ): Promise<GuardDecision> => {
      const earlierCommands = state.evaluation.auditResults.flatMap(({ ran, content }) =>
        ran ? { ...ran, output: textOf(content) } : [],
      );
      return guardDecisionOn(
        command,
        { ...guardContext(cwd, false), allow: [], earlierCommands, tmp, hostPath, isScratch },
        settings.ask,
      );
    };
    const auditShell = new AuditShell(journal, settings, open, guard, control);
    return {
      evaluator: new Evaluator('audit', journal, settings, model, control),
      shell: auditShell,
      tools: [
        auditShell.tool,
        ...fileTools(files, workspace, showImage, (path) => auditShell.image(path)),
        ...mcpTools(serversForAudit(settings), auditShell.mcpUser(resources.caller.env)),
      ],
    };
  };

  return {
    checkCheckout() {
      // Whoever starts or resumes a goal in the middle of a merge may want it to resolve the conflicts.
      const since = actions.findLast(({ kind }) => kind === 'start' || kind === 'resume')?.at ?? 0;
      if (settings.worktree && checkout.branch() === undefined) return cutOff(settings.worktree.checkout);
      const switched = checkBranch();
      return usersOperationIn(checkout, (time) => time > since && store.timeline.authorAt(time) !== 'goal') ?? switched;
    },
    async prepare() {
      const { folder } = resources;
      const obstacle = await setUp({ folder, journal, settings, approvals, shell, shared, checkpoints, control });
      if (obstacle) return obstacle;
      // The first work request needs the model's limits, so they are fetched while the criteria are.
      void model.limits('work');
      const readContext = (): ReturnType<typeof readProjectContext> =>
        readProjectContext(shell, resources.policy, control.signal);
      return prepare({
        journal,
        actions,
        evaluator,
        tools: fileTools(files, workspace, showImage),
        checks,
        checkpoints,
        protectedFiles,
        policy: resources.policy,
        readContext,
      });
    },
    work: () => workTurn(agent(), state, checkpoints),
    poll: () => pollWait(agent()),
    evaluate(judged = { turn: state.goal.turns + 1 }) {
      const reading = {
        tools: fileTools(files, workspace, showImage),
        changesBetween: changesIn(store, settings.checks, redact, control.signal),
      };
      return evaluate(
        {
          journal,
          evaluator,
          audit: auditModelOf(settings) ? audit() : undefined,
          checks,
          protectedFiles,
          checkpoints,
          shared,
          ...reading,
        },
        judged,
      );
    },
  };
}
