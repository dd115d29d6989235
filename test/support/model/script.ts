import { setTimeout } from 'node:timers/promises';
import { criteria, met } from './judgments.js';
import { bash, type Reply, text } from './replies.js';
import type { ModelRequest, RequestKind } from './request.js';

/** A reply, or a function that leads to one. */
export type Responder = Reply | ((request: ModelRequest) => Responder | Promise<Responder>);

/** What is left out behaves like a goal that is met in one turn. */
export type Script = Partial<Record<RequestKind, Responder>>;

export interface Gate {
  /** Keeps the request waiting until `release`. */
  hold: (then: Responder) => Responder;
  /** Resolves with the first request that is held. */
  reached: Promise<ModelRequest>;
  release: () => void;
}

const DEFAULTS: Required<Script> = {
  criteria: criteria(['The condition holds.']),
  work: turns([bash('echo done')]),
  summary: text('Summary: the work is under way.'),
  verdict: met(),
  audit: met(),
};

export async function play(script: Script, request: ModelRequest): Promise<Reply> {
  let next = script[request.kind] ?? DEFAULTS[request.kind];
  while (typeof next === 'function') next = await next(request);
  return next;
}

/**
 * A list of steps for each turn; the last list serves all later turns. A turn whose steps have run out ends with a
 * closing text. The place is read from the request, so a retry gets the same reply and goals can share the script.
 */
export function turns(...steps: Responder[][]): Responder {
  return ({ turn, step }) => (steps[turn - 1] ?? steps.at(-1))?.[step - 1] ?? text('Done.');
}

/** One responder a request, retries included. The last one serves all later requests. */
export function inOrder(first: Responder, ...rest: Responder[]): Responder {
  let next = first;
  return () => {
    const current = next;
    next = rest.shift() ?? current;
    return current;
  };
}

export function delay(ms: number, then: Responder): Responder {
  return ({ signal }) => setTimeout(ms, then, { signal });
}

export function gate(): Gate {
  let release!: () => void;
  let reach!: (request: ModelRequest) => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const reached = new Promise<ModelRequest>((resolve) => (reach = resolve));
  const hold = (then: Responder) => async (request: ModelRequest) => {
    reach(request);
    await released;
    return then;
  };
  return { hold, reached, release };
}
