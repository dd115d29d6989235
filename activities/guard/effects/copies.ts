import { basename, join } from 'node:path';
import { inspect, isFolder } from '../../util/inspect.js';
import { type Call, literal, type Word } from '../reading/call.js';
import { readOptions } from '../reading/options.js';
import type { GuardContext } from '../types.js';
import { ON_A_HOST } from './hosts.js';
import { namedPaths, patternOf } from './named-paths.js';

/** One path that a command would copy, move or link to another. */
export interface Copy {
  kind: 'copy' | 'move' | 'link';
  /** Undefined if it is on another host, or cannot be foreseen. */
  from: string | undefined;
  /** Undefined likewise. */
  to: string | undefined;
  /** Whether a file that is already at `to` is lost. */
  replaces: boolean;
}

/** Options are named as for `readOptions`. */
interface Copier {
  kind: Copy['kind'];
  valued?: string;
  /** Options that make it copy nothing. */
  unless?: string;
  /** Options that make it keep what it would replace. */
  keeps?: string;
  /** It replaces a file only with one of these options. */
  forces?: string;
  /** Options that make it remove its sources. */
  moves?: string;
  /** It understands `host:path`, and has no `-t FOLDER` or `-T`. */
  remote?: boolean;
}

const CP: Copier = { kind: 'copy', valued: 'S suffix', keeps: 'n no-clobber b backup' };
const COPIERS = new Map(
  Object.entries<Copier>({
    cp: CP,
    gcp: CP,
    mv: { ...CP, kind: 'move' },
    gmv: { ...CP, kind: 'move' },
    'git mv': { kind: 'move', unless: 'n dry-run', forces: 'f force' },
    ln: { ...CP, kind: 'link', keeps: 'b backup', forces: 'f force' },
    install: { kind: 'copy', valued: 'm o g S mode owner group suffix', unless: 'd directory', keeps: 'b backup' },
    scp: { kind: 'copy', valued: 'c F i J l o P S', remote: true },
    rsync: {
      kind: 'copy',
      valued: 'e f rsh exclude include filter exclude-from include-from files-from',
      unless: 'n dry-run list-only',
      keeps: 'b backup ignore-existing',
      moves: 'remove-source-files',
      remote: true,
    },
  }),
);
const MAX_COPIES = 200_000;

/** Throws a RangeError if they are too many to follow. */
export function copiesOf(call: Call, context: GuardContext): Copy[] {
  const isGit = call.program === 'git';
  const copier = COPIERS.get(isGit ? `git ${call.args[0]}` : call.program);
  if (!copier || call.place) return [];
  const { valued = '', unless = '', keeps = '', forces, moves = '', remote } = copier;
  const options = readOptions(call.words.slice(isGit ? 1 : 0), remote ? valued : `${valued} t target-directory`);
  const [folder] = options.values('t target-directory');
  const sources = [...options.operands];
  const destination = folder ?? (sources.length === 1 && copier.kind === 'link' ? literal('.') : sources.pop());
  if (!destination || options.has(unless)) return [];

  const kind = options.has(moves) ? 'move' : copier.kind;
  const replaces = !options.has(keeps) && (!forces || options.has(forces));
  const isExact = !remote && options.has(kind === 'link' ? 'T n no-target-directory' : 'T no-target-directory');
  const isLocal = ({ text }: Word): boolean => !(remote && ON_A_HOST.test(text));
  const targets = isLocal(destination) ? destinations(destination, call, context) : [];
  const copies: Copy[] = [];
  for (const source of sources) {
    const contentsOnly = isExact || (call.program === 'rsync' ? /(^\.|\/\.?)$/ : /(^|\/)\.$/).test(source.text);
    // A pattern that matches nothing yet may match what the line makes first, as in `sort $f > $f.new; mv $f.new $f`.
    const named = (isLocal(source) && namedPaths(source, call, context, true)) || [];
    for (const from of named.length > 0 ? named : [undefined]) {
      const name = basename(from ?? source.text.replace(ON_A_HOST, ''));
      const places = contentsOnly ? targets : targets.flatMap((target) => placesAt(target, name, context));
      for (const to of places.length > 0 ? places : [undefined]) copies.push({ kind, from, to, replaces });
      if (copies.length > MAX_COPIES) throw new RangeError('too many copies to follow');
    }
  }
  return copies;
}

/** A name that varies may match nothing yet, and still tells which folder it is in. */
function destinations(word: Word, call: Call, context: GuardContext): string[] {
  const pattern = patternOf(word, call);
  const paths = namedPaths(word, call, context, true) ?? [];
  return paths.length === 0 && pattern ? [pattern.path] : paths;
}

/** A destination that is not there yet may be a new name, or a folder that the line makes first. */
function placesAt(target: string, name: string, context: GuardContext): string[] {
  const seen = context.hostPath(target);
  if (isFolder(seen)) return [join(target, name)];
  return inspect(seen) ? [target] : [target, join(target, name)];
}
