import type { Call } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { readOptions } from '../reading/options.js';
import { type Action, type Argument, actionOf, argumentsOf } from './action.js';
import { hostOf, isLocal } from './hosts.js';
import { isScratchName, madeBy } from './made-by-goal.js';

const CONTAINERS = /^(docker|podman|nerdctl)$/;
const ON_THIS_MACHINE =
  /^(docker|podman|nerdctl|kind|k3d|minikube|multipass|limactl|colima|rabbitmqctl|rabbitmqadmin)$/;
const NAMES = /^((.*-)?name|topic|queue|bucket)$/;
/** Options that say where a thing is. The same name in another place is another thing. */
const PLACES = /^([nhH]|namespace|(.*-)?(context|host|server|url|endpoint)|profile|project|region|zone|app|account)$/;
const ALL = /^(-[a-z]{0,3}[aA][a-z]{0,3}|--all(-.*)?)$/;
const CONTAINER_ID = /^[\da-f]{12}(?=[\da-f]*$)/;

const wasMade = madeBy(creations);

/** Whether all that a command names is the goal's own: it made them, or they are scratch on a server of this machine. */
export function actsOnOwn(call: Call, line: Line, action: Action): boolean {
  if (call.args.some((arg) => ALL.test(arg))) return false;
  const given = (action.verb ? action.operands : argumentsOf(call)).filter(({ option }) => !PLACES.test(option ?? ''));
  const nouns = nounsOf(call, action);
  const texts = given.map(nameIn);
  const isHere = isOnThisMachine(call);
  const isOwn = ({ word }: Argument, name: string, kind: string[]): boolean =>
    word.known
      ? (isHere && isScratchName(name)) || wasMade(thing(call, kind, CONTAINER_ID.exec(name)?.[0] ?? name), call, line)
      : word.from.length > 0 && word.from.every((source) => source.program === call.program && startsContainer(source));
  // The kind of thing may follow the verb, as in `delete cluster NAME`.
  const kindFollows = nouns.length === 0 && !CONTAINERS.test(call.program) && !given[0]?.option;
  return (kindFollows ? [0, 1] : [0]).some((skipped) => {
    const kind = [...nouns, ...texts.slice(0, skipped)];
    return given.length > skipped && given.every((each, at) => at < skipped || isOwn(each, texts[at] ?? '', kind));
  });
}

function creations(call: Call, _: Line, output = ''): string[] {
  if (startsContainer(call)) {
    const ids = output.match(/^[\da-f]{64}$/gm)?.map((id) => id.slice(0, 12)) ?? [];
    const names = [
      ...readOptions(call.words, 'name')
        .values('name')
        .slice(0, 1)
        .map(({ text }) => text),
      ...ids,
    ];
    return names.map((name) => thing(call, [], name));
  }
  if (CONTAINERS.test(call.program) && call.args.slice(0, 2).includes('build')) {
    return readOptions(call.words, 't tag')
      .values('t tag')
      .map(({ text }) => thing(call, ['image'], text));
  }
  const action = actionOf(call);
  if (action.verb?.kind !== 'creates' && !call.args.includes('--create')) return [];
  const given = action.verb ? action.operands : argumentsOf(call);
  const plain = given.filter(({ option }) => !option);
  const named =
    given.find(({ option, word }) => NAMES.test(option ?? '') || word.text.startsWith('name=')) ?? plain.at(-1);
  if (!named?.word.known) return [];
  const kind = plain
    .slice(0, 1)
    .filter((each) => each !== named)
    .map(nameIn);
  return [thing(call, [...nounsOf(call, action), ...kind], nameIn(named))];
}

function thing(call: Call, kind: string[], name: string): string {
  const places = placesOf(call).map(({ option, word }) => `${option}=${word.text}`);
  return JSON.stringify([call.program, call.place?.name, places.sort(), kind, name]);
}

function nounsOf({ program }: Call, { nouns, verb }: Action): string[] {
  if (verb?.text === 'rmi') return ['image'];
  const all = [...nouns, ...(verb?.objects ?? [])];
  return CONTAINERS.test(program) ? all.filter((noun) => noun !== 'container') : all;
}

function nameIn({ word }: Argument): string {
  return word.text.replace(/^name=/, '');
}

function placesOf(call: Call): Argument[] {
  return argumentsOf(call).filter(({ option }) => PLACES.test(option ?? ''));
}

function startsContainer({ program, args }: Call): boolean {
  return CONTAINERS.test(program) && /^(container )?(run|create) /.test(`${args.slice(0, 2).join(' ')} `);
}

function isOnThisMachine(call: Call): boolean {
  if (call.place?.kind === 'host' || call.variables.DOCKER_HOST) return false;
  const places = placesOf(call).filter(({ option }) => !/^(n|namespace)$/.test(option ?? ''));
  return places.length > 0
    ? places.every(({ word }) => isLocal(hostOf(word.text)))
    : ON_THIS_MACHINE.test(call.program);
}
