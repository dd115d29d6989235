import type { Call } from '../reading/call.js';

type Shape = (RegExp | '**')[];

const SWITCH = /^(--no-.*|--(silent|quiet|verbose|debug|yes|force|global|recursive|json)|-[qy])$/;

/** Finds the entries whose `commands` fit a call. The notation is that of `Rule.commands`. */
export class CommandIndex<Entry extends { commands: string[] }> {
  private readonly byProgram = new Map<string, { entry: Entry; order: number; shape: Shape }[]>();

  constructor(entries: Entry[]) {
    for (const [order, entry] of entries.entries()) {
      for (const command of entry.commands) {
        const [programs = '', ...words] = command.split(' ');
        const shape = words.map((word) => (word === '**' ? word : new RegExp(`^(${word.replaceAll('*', '.*')})$`)));
        for (const program of programs.split('|')) {
          this.byProgram.set(program, [...(this.byProgram.get(program) ?? []), { entry, order, shape }]);
        }
      }
    }
  }

  /** Each entry that fits, in the order given, with the arguments that follow its subcommands. */
  find({ program, args }: Call): { entry: Entry; rest: string[] }[] {
    const family = program.replace(/^(mkfs)\..*/, '$1');
    const candidates = [...(this.byProgram.get(family) ?? []), ...(this.byProgram.get('*') ?? [])];
    const found = new Map<Entry, string[]>();
    for (const { entry, shape } of candidates.sort((a, b) => a.order - b.order)) {
      const end = found.has(entry) ? undefined : fit(shape, args.slice(0, 40), 0);
      if (end !== undefined) found.set(entry, args.slice(end));
    }
    return [...found].map(([entry, rest]) => ({ entry, rest }));
  }
}

/** Where the shape ends in the arguments. We do not know every tool's options, so a word after one may be its value. */
function fit(shape: Shape, args: string[], from: number): number | undefined {
  const [wanted, ...later] = shape;
  if (!wanted) return from;
  for (let at = from; at < args.length; at++) {
    const [before = '', arg = ''] = [args[at - 1], args[at]];
    if (/^[-+]/.test(arg)) continue;
    const end = wanted === '**' ? fit(later, args, at) : wanted.test(arg) ? fit(later, args, at + 1) : undefined;
    if (end !== undefined) return end;
    const mayBeValue = before.startsWith('-') && !before.includes('=') && !SWITCH.test(before);
    if (wanted !== '**' && !mayBeValue) break;
  }
  return undefined;
}
