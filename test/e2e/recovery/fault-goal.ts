import {
  bash,
  criteria,
  delay,
  type ModelRequest,
  met,
  notMet,
  type Responder,
  text,
  turns,
} from '../../support/model/index.js';
import { jsonOf } from '../../support/command.js';
import { newMarker } from '../../support/processes.js';
import { Scenario, type ScenarioOptions } from '../../support/scenario.js';
import type { Stack } from '../../support/stack.js';

export const TURNS = 4;

/** A goal of several turns and compactions. Each reply is tagged with the number of its bill, so it can be traced. */
export class FaultGoal {
  id = '';
  next: { scenario: Scenario; id: string } | undefined;
  readonly marker = newMarker();
  /** The place in the goal of the request behind each bill: its kind, and the replies that it had seen. */
  readonly asked: string[] = [];
  #turn = 0;

  /** With `isQueued` it works in a worktree, and another goal waits behind it through all the kills. */
  static async start(stack: Stack, options: ScenarioOptions, isQueued: boolean): Promise<FaultGoal> {
    const goal = new FaultGoal(await Scenario.create(stack, { ...options, audit: met() }));
    const flags = ['--check', 'sleep 0.02; test -s ran.txt', '--compact-at', '9000', ...(isQueued ? ['--queue'] : [])];
    goal.id = (await goal.scenario.start('ran.txt lists every step', ...flags)).id;
    if (!isQueued) return goal;
    const scenario = await Scenario.create(stack, { ...options, work: turns([bash('touch next')]) });
    const next = scenario.goalWith({ cwd: goal.scenario.workspace.path }, 'start', 'it is done', '--queue', '--json');
    goal.next = { scenario, id: (await jsonOf<{ id: string }>(next)).id };
    return goal;
  }

  private constructor(readonly scenario: Scenario) {
    scenario.model.script = {
      criteria: this.#tagged((tag) => criteria([`ran.txt lists every step (${tag}).`])),
      work: this.#tagged((tag, { turn, step }) => {
        this.#turn = turn;
        return step > 2 ? text(`Done (${tag}).`) : bash(this.#command(tag));
      }),
      summary: this.#tagged((tag) => text(`Summary (${tag}).`)),
      verdict: this.#tagged((tag) =>
        this.#turn < TURNS ? notMet(`More (${tag}).`) : met({ reason: `Yes (${tag}).` }),
      ),
      audit: this.#tagged((tag, { step }) =>
        step > 1 ? met({ reason: `Audited (${tag}).` }) : bash(`cat ran.txt # ${tag}`),
      ),
    };
  }

  #command(tag: string): string {
    return `sleep ${this.marker} >/dev/null 2>&1 & echo ${tag} >> ran.txt; seq 1000; sleep 0.02`;
  }

  #tagged(reply: (tag: string, request: ModelRequest) => Responder): Responder {
    return delay(15, (request) => {
      const bill = this.scenario.model.bills.length;
      this.asked[bill] = `${request.kind} after ${JSON.stringify(request.body)
        .match(/bill-\d+/g)
        ?.join()}`;
      return reply(`bill-${bill}`, request);
    });
  }
}
