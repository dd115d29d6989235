import { type Call, variable } from '../reading/call.js';
import { type Line, readLine } from '../reading/line.js';
import { isDryRun } from '../reading/dry-run.js';
import { attempt } from '../../util/inspect.js';
import { partsOf } from './verbs.js';

/** Names what a call creates, in whatever form the caller of `madeBy` looks things up. `output` is known for the goal's earlier commands. */
type Creations = (call: Call, line: Line, output?: string) => string[];

const SCRATCH = /^(test|tests|testing|testdb|tmp|temp|scratch|e2e|throwaway)\d*$/;
/** A command can succeed although a part of it failed, as in `createdb shop || true`. */
const WAS_THERE = /already (exists|in use|owned)|already_exists|database exists/i;

/** On a server of this machine, such a name says that nobody means to keep the thing. */
export function isScratchName(name: string): boolean {
  return partsOf(name).some((part) => SCRATCH.test(part));
}

export function isTestRun(call: Call): boolean {
  const stages = ['RAILS_ENV', 'MIX_ENV', 'NODE_ENV', 'APP_ENV'].map((name) => variable(call, name));
  return (
    stages.some((stage) => /^test(ing)?$/.test(stage ?? '')) ||
    /(_ENV|--env)[= ]test(ing)?( |$)/.test(call.args.join(' '))
  );
}

/** Gives a test of whether the goal made a thing before a call: earlier on its line, or in an earlier command. */
export function madeBy(creations: Creations): (thing: string, call: Call, line: Line) => boolean {
  // For each line, the position of the call that first made each thing. Few lines need it, so it is computed lazily.
  const known = new WeakMap<Line, { made: Map<string, number>; positions: Map<Call, number> }>();
  const read = (line: Line): { made: Map<string, number>; positions: Map<Call, number> } => {
    const made = new Map<string, number>();
    const note = (call: Call, source: Line, position: number, output?: string): void => {
      if (call.wraps || isDryRun(call)) return;
      for (const thing of creations(call, source, output)) if (!made.has(thing)) made.set(thing, position);
    };
    for (const { command, exitCode, output } of line.context.earlierCommands ?? []) {
      const earlier = exitCode === 0 && !WAS_THERE.test(output) && attempt(() => readLine(command, line.context));
      // A script may have changed since it ran.
      if (earlier) for (const call of earlier.calls) if (!call.script) note(call, earlier, -1, output);
    }
    for (const [position, call] of line.calls.entries()) note(call, line, position);
    return { made, positions: new Map(line.calls.map((call, position) => [call, position])) };
  };
  return (thing, call, line) => {
    const found = known.get(line) ?? read(line);
    known.set(line, found);
    return (found.made.get(thing) ?? Infinity) < (found.positions.get(call) ?? 0);
  };
}
