import { type Answer, json } from './replies.js';
import type { Evidence, ModelRequest } from './request.js';

type Criterion = string | { text: string; kind: 'end_state' | 'constraint' | 'answer' };

export interface VerdictOptions {
  reason?: string;
  missing?: string;
  sameMissing?: boolean;
  progressed?: boolean;
  couldNotTell?: boolean;
  testChanges?: 'none' | 'sound' | 'weakened' | 'could_not_tell';
  /** The ids of the criteria that are not met. By default none if the verdict is `met`, else all. */
  unmet?: string[];
  /** Which evidence each criterion cites. By default all of it. */
  cite?: (evidence: Evidence) => boolean;
  /** Replaces what would be said of the criteria, for a verdict that leaves one out or makes up its evidence. */
  criteria?: { id: string; met: boolean; evidence: string[] }[];
}

type Judge = (request: ModelRequest) => Answer;

export function criteria(list: Criterion[], { mayDropTests = false, mayEditTests = false } = {}): Answer {
  const kinded = list.map((each) => (typeof each === 'string' ? { text: each, kind: 'end_state' } : each));
  return json({ provable: true, question: '', criteria: kinded, mayDropTests, mayEditTests });
}

export function unprovable(question: string): Answer {
  return json({ provable: false, question, criteria: [], mayDropTests: false, mayEditTests: false });
}

export const met = (options?: VerdictOptions): Judge =>
  verdict('met', { reason: 'The evidence shows every criterion met.', ...options });

export const notMet = (missing: string, options?: VerdictOptions): Judge =>
  verdict('not_met', { missing, reason: missing, ...options });

export const impossible = (reason: string, options?: VerdictOptions): Judge =>
  verdict('impossible', { missing: reason, reason, ...options });

function verdict(outcome: 'met' | 'not_met' | 'impossible', options: VerdictOptions): Judge {
  return ({ criteria: ids, evidence }) => {
    const { cite = () => true, unmet = outcome === 'met' ? [] : ids, ...fields } = options;
    const cited = evidence.filter(cite).map(({ id }) => id);
    return json({
      criteria: ids.map((id) => ({ id, met: !unmet.includes(id), evidence: cited })),
      verdict: outcome,
      missing: '',
      sameMissing: false,
      progressed: true,
      testChanges: evidence.some(({ kind }) => kind === 'test changes') ? 'sound' : 'none',
      ...fields,
    });
  };
}
