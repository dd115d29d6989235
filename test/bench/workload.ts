import { type Bill, ModelServer, play, type Responder, text } from '../support/model/index.js';
import { eventually } from '../support/eventually.js';
import type { Files } from '../support/workspace.js';
import type { Contender, Started } from './contender.js';

export interface Plan {
  turns: number;
  /** In each turn. The default is 3. */
  steps?: number;
  /** How much each step prints. */
  outputBytes?: number;
  files?: Files;
  /** Takes the place of a work reply, where it returns something. The closing text counts as one more step. */
  intercept?: (place: { turn: number; step: number }, usual: Responder) => Responder | undefined;
}

export interface Exchange extends Bill {
  role: 'step' | 'closing' | 'verdict' | 'other';
}

export interface Played extends Started {
  key: string;
  launchedAt: number;
  /** Resolves once the last verdict is out. It starts no process, so it does not disturb the timings. */
  judged(): Promise<unknown>;
  exchanges(): Exchange[];
}

const STEPS = 3;
/** About 1,500 words, the most that our request for a summary allows. */
const SUMMARY = text('Each finished step rewrote progress.txt and printed its numbers correctly. '.repeat(150));
const PATIENCE_MS = 3_600_000;

/** The one script that both contenders play: turns of steps that write a file, a closing text and a verdict. */
export class Workload {
  readonly #goals = new Map<string, { plan: Plan; turn: number; step: number; roles: Exchange['role'][] }>();

  static async start(contender: Contender): Promise<Workload> {
    return new Workload(contender, await ModelServer.start({}, { ...contender.modelOptions, keepRequests: false }));
  }

  private constructor(
    private readonly contender: Contender,
    readonly model: ModelServer,
  ) {
    const respond = this.#respond;
    model.script = { work: respond, verdict: respond, audit: respond, criteria: respond, summary: respond };
  }

  /** Each goal has a key of its own, by which its requests are told apart. */
  async launch(plan: Plan): Promise<Played> {
    const key = `sk-ant-bench-${String(this.#goals.size).padStart(8, '0')}`;
    const goal = { plan, turn: 1, step: 0, roles: [] };
    this.#goals.set(key, goal);
    const start = this.contender.prepare({ url: this.model.url, key, files: plan.files });
    const launchedAt = performance.now();
    return {
      ...(await start()),
      key,
      launchedAt,
      judged: () => this.until('the last verdict', () => goal.turn > plan.turns),
      exchanges: () =>
        this.model.bills.filter((bill) => bill.key === key).map((bill, at) => ({ ...bill, role: goal.roles[at] })),
    };
  }

  async run(plan: Plan): Promise<Played> {
    const played = await this.launch(plan);
    await played.judged();
    await played.ended();
    return played;
  }

  /** Waits, but gives up at a rejected request or after two minutes without any. */
  until(what: string, probe: () => unknown, quietMs = 120_000): Promise<unknown> {
    const since = performance.now();
    const watched = () => {
      const [rejection] = this.model.rejections;
      if (rejection) throw new Error(`The model server rejected a request: ${rejection}`);
      const quiet = performance.now() - Math.max(since, this.model.bills.at(-1)?.repliedAt ?? 0);
      if (quiet > quietMs) throw new Error(`No request came for ${quietMs} ms while waiting for ${what}.`);
      return probe();
    };
    return eventually(what, watched, PATIENCE_MS);
  }

  #respond: Responder = (request) => {
    const goal = this.#goals.get(request.key ?? '');
    if (!goal) throw new Error('A request came with an unknown key.');
    const role = this.contender.roleOf(request);
    if (role !== 'work') goal.roles.push(role);
    if (role === 'other') return play({ summary: SUMMARY }, request);
    if (role === 'verdict') {
      goal.step = 0;
      return this.contender.verdict(goal.turn++ >= goal.plan.turns);
    }
    const place = { turn: goal.turn, step: ++goal.step };
    const closing = place.step > (goal.plan.steps ?? STEPS);
    goal.roles.push(closing ? 'closing' : 'step');
    const usual = closing ? text('This turn is done.') : this.contender.shell(command(place, goal.plan));
    return goal.plan.intercept?.(place, usual) ?? usual;
  };
}

/** Every step prints something else, so that no deduplication can flatter the byte counts. */
function command({ turn, step }: { turn: number; step: number }, { steps = STEPS, outputBytes = 0 }: Plan): string {
  const first = 1_000_000 + (turn * steps + step) * 1000;
  const print = outputBytes > 0 ? ` && seq ${first} ${first + outputBytes / 8 - 1}` : '';
  return `echo turn ${turn} step ${step} > progress.txt${print}`;
}
