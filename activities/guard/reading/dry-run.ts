import type { Call } from './call.js';

const DRY_RUN = /^(--help|--dry-?run(=(true|client|server))?|--what-?if)$/;
const TAKES_TEXT = /^(-[bdmsote]|--(body|message|subject|title|data|notes|text)?)$/;

/** Whether the call only asks for help, or says what it would do. */
export function isDryRun({ program, args }: Call): boolean {
  // To many programs -h means something else, so it counts only after bare subcommands.
  if (/^([a-z]+ )+-h(elp)?$/.test(args.slice(0, 5).join(' ')) && !/^(shutdown|rsync)$/.test(program)) return true;
  if (program === 'aws' && /^([a-z][\w-]* )+help$/.test(args.slice(0, 4).join(' '))) return true;
  // After `--`, a word that looks like an option is an operand.
  const at = args.findIndex((arg) => arg === '--' || DRY_RUN.test(arg));
  if (at < 0 || args[at] === '--' || args.includes('--no-dry-run') || /^(false|none)$/.test(args[at + 1] ?? ''))
    return false;
  return at === 0 || !TAKES_TEXT.test(args[at - 1] ?? '');
}
