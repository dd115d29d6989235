import { type Call, type Remote, unknown, type Word } from './call.js';
import type { Disk } from './disk.js';
import type { Launch } from './launch.js';
import { readOptions } from './options.js';
import { printed } from './printed.js';

export const SSH_VALUED = 'b c D E e F I i J L l m O o p Q R S W w';
const CONTAINER_VALUED =
  'e u w v p f env env-file user workdir volume publish name network entrypoint mount platform file project-name';
const MOUNTS = /^(-[a-z]*v|--(volume|mount|device|privileged|rootfs|pod))/;

/** The command that `ssh`, `kubectl exec`, `docker exec` and the like run somewhere else. */
export function remoteCommands(call: Call, disk: Disk): Launch[] | undefined {
  const { program, words, args } = call;
  const at = (kind: Remote['kind'], name: string | undefined, run: Launch['run'], isFresh = false): Launch[] =>
    name ? [{ run, place: { kind, name, isFresh }, cwd: unknown(''), variables: [['HOME', unknown('~')]] }] : [];
  const after = (valued: string, from: readonly Word[]): Word[] =>
    readOptions(from, valued, { inOrder: true }).operands;

  if (program === 'ssh') {
    const [host, ...rest] = after(SSH_VALUED, words);
    const code = after(SSH_VALUED, rest).map(({ text }) => text);
    return at('host', host?.text, code.join(' ') || (printed(call.stdin, disk) ?? ''));
  }
  if (/^(kubectl|oc)$/.test(program) && args.includes('exec') && args.includes('--')) {
    const [, pod] = readOptions(words, 'n c namespace container context').operands;
    return at('host', pod?.text, words.slice(args.indexOf('--') + 1));
  }
  if (program === 'heroku' && args[0] === 'run') {
    const options = readOptions(words.slice(1), 'a r app remote');
    return at('host', options.value('a app') ?? 'Heroku', options.operands.map(({ text }) => text).join(' '));
  }
  if (/^(gcloud|fly|flyctl)$/.test(program) && args.includes('ssh')) {
    return at('host', 'a cloud machine', readOptions(words, 'C command').value('C command') ?? '');
  }
  if (program === 'ansible') {
    const options = readOptions(words, 'a m i u l e args module-name inventory user limit extra-vars');
    const runsCode = /(^|\.)(shell|command|raw)$/.test(options.value('m module-name') ?? 'command');
    return runsCode ? at('host', options.operands[0]?.text, options.value('a args') ?? '') : [];
  }
  if (/^(docker|podman|docker-compose)$/.test(program)) {
    const [first, ...others] = after(CONTAINER_VALUED, words);
    const [verb, ...rest] = /^(compose|container)$/.test(first?.text ?? '')
      ? after(CONTAINER_VALUED, others)
      : [first, ...others];
    if (!/^(exec|run)$/.test(verb?.text ?? '')) return [];
    const given = rest.filter((word) => word !== undefined);
    const [container, ...command] = after(CONTAINER_VALUED, given);
    const isComposed = program === 'docker-compose' || first?.text === 'compose';
    const isFresh = verb?.text === 'run' && !isComposed && !args.some((arg) => MOUNTS.test(arg));
    return at('container', container?.text, command, isFresh);
  }
  return undefined;
}
