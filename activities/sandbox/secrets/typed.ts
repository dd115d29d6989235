// Secrets that are in no variable and have no well-known form. Only their place in a command line gives them away.
import { isLocalHost } from './hosts.js';
import { isSecretName, isSettingName } from './names.js';
import { placeholderFor, UNNAMED } from './placeholder.js';
import type { Secret } from './secret.js';
import { isExample, isPath, isStock } from './values.js';

/** Nothing that a shell would run or expand counts as a value, so redaction never hides what a command does. */
const BARE = '[^\\s"\'`$;&|<>()[\\]\\\\]+';
const VALUE = `(?:\\\\?["'])?(?<value>(?<=')[^'\\n[]{1,200}(?=')|(?<=")[^"\\n$\`[\\\\]{1,200}(?=\\\\?")|${BARE})`;
const NAME = '(?<![\\w-])(?<name>[\\w-]{1,60})';

const PLACES = [
  `://[^\\s/:@]{0,100}:(?<value>[^\\s/"'\`$[]{1,200})@(?<host>[\\w.-]*)`,
  `https?://(?<value>[\\w-]{20,200})@`,
  `\\bauthorization["']?: *["']?(?:(?:bearer|basic|token|api-?key) +|(?=[^\\s"']{16}))(?<value>${BARE})`,
  `\\bbearer +(?=[\\w.~+/-]{0,40}\\d)(?<value>[\\w.~+/=-]{8,})`,
  `(?:-H|--header)[ =]?["']${NAME}: *(?! |bearer |basic |token )(?<value>[^"'\\n$\`[]{1,2000})`,
  `${NAME}=(?!=)(?=(?:\\\\?["'])?[^\\s"'=])`,
  `"(?<name>[\\w-]{1,60})\\\\?": ?(?=\\\\?")`,
  `(?<![\\w-])--(?!no-)(?:[a-z]{1,20}-){0,3}(?:token|password|passwd|passphrase|secret|api-?key|bearer) +(?!-)`,
  `\\b(?:curl|wget|http)\\b[^\\n]{0,300}? (?:-u|--user)[ =]?["']?[^\\s:]{0,100}:(?<value>${BARE})`,
].map((source) => new RegExp(source, 'dgi'));
/** These options are short, and a capital means something else. */
const SHORT_OPTIONS = new RegExp(
  `\\b(?:(?:mysql\\w{0,8}|mariadb)\\b[^\\n;&|]{0,200}? -p(?! )|(?:sshpass|login)\\b[^\\n;&|]{0,200}? -p +|redis-cli\\b[^\\n;&|]{0,200}? -a +)`,
  'dg',
);
/** Follows the places that capture no value. It is tried apart, so that `A="B=c"` is searched inside too. */
const NEXT_VALUE = new RegExp(VALUE, 'dy');

interface Typed {
  start: number;
  end: number;
  /** The server that a password in an address is for. */
  host?: string;
}

/** The password of a local server is left out: the working model needs it to run the command too. */
export function typedSecrets(command: string): Secret[] {
  return findTyped(command)
    .filter(({ host }) => host === undefined || !isLocalHost(host))
    .map(({ start, end }) => ({ name: UNNAMED.typed, text: command.slice(start, end) }));
}

/** For what people and Temporal are shown. It would garble source code, so what a model reads does not pass here. */
export function redactTyped(text: string): string {
  let shown = '';
  let from = 0;
  for (const { start, end } of findTyped(text).sort((a, b) => a.start - b.start)) {
    if (start >= from) shown += text.slice(from, start) + placeholderFor(UNNAMED.typed);
    from = Math.max(from, end);
  }
  return shown + text.slice(from);
}

function findTyped(text: string): Typed[] {
  const found: Typed[] = [];
  for (const place of [...PLACES, SHORT_OPTIONS]) {
    let searched = 0;
    // `matchAll` would copy the pattern for each text, which costs more than searching a short one.
    place.lastIndex = 0;
    for (let match = place.exec(text); match; match = place.exec(text)) {
      const { name, host } = match.groups ?? {};
      if (match.index < searched || (name !== undefined && !holdsSecret(name))) continue;
      NEXT_VALUE.lastIndex = match.index + match[0].length;
      const span = match.indices?.groups?.value ?? NEXT_VALUE.exec(text)?.indices?.groups?.value;
      if (!span) continue;
      searched = span[1];
      const value = text.slice(...span);
      if (value.length >= 4 && !isStock(value) && !isExample(value) && !isPath(value))
        found.push({ start: span[0], end: span[1], host });
    }
  }
  return found;
}

function holdsSecret(name: string): boolean {
  return /^(pwd|sig)$/.test(name) || (isSecretName(name) && !isSettingName(name));
}
