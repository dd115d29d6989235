import type { Call, Word } from '../reading/call.js';
import { isDestructive, type Verb, verbIn } from './verbs.js';

/** A command read as a sentence, without knowing its program: `acme --region eu volume delete logs`. */
export interface Action {
  /** The subcommands before the verb. */
  nouns: string[];
  verb?: Verb;
  /** The subcommands up to the verb, as they were typed. */
  phrase: string[];
  /** The operands after the verb. */
  operands: Argument[];
}

export interface Argument {
  word: Word;
  /** The option that it follows or is joined to. We cannot tell whether that option takes a value. */
  option?: string;
}

const MAX_WORDS = 200;
const SUBCOMMAND = /^[a-z][\w:.-]*$/i;
/** `shop.Orders/DeleteOrder` */
const RPC_METHOD = /^\w+(\.\w+)+\/[A-Z]\w+$/;
const FILE = /\.(?!(drop|reset|flush|purge|prune|rm|down|clear|new|get|gen|list|info|init)$)[a-z\d]{1,5}$/;
const SWITCH = /^(no-.*|silent|quiet|verbose|debug|yes|force|recursive|json|detach|rm|all|volumes|[qy])$/;
/** Options whose value is a name or some text, whatever it says. */
const TAKES_TEXT =
  /^([kmt]|(.*-)?(name|id|filter|grep|match|pattern|search|query|label|tags?|message|title|exclude|disable|skip|only|target))$/;
/**
 * Words that count as nouns when another verb follows, as in `plan delete`. The same goes for verbs of the kind
 * `changes`.
 */
const ALSO_A_NOUN = /^(plan|preview|revision|logs?|view|history|status|top)$/;
/** The first word after these is the name of a service, even if it reads like a verb. */
const SERVICE_FIRST = /^(aws|az|gcloud)$/;

export function actionOf(call: Call): Action {
  const given = argumentsOf(call);
  const nouns: string[] = [];
  let doubtful: Action | undefined;
  for (const [at, { word, option }] of given.entries()) {
    const isText = option !== undefined && TAKES_TEXT.test(option) && (nouns.length > 0 || option.length > 1);
    if (isText || !isSubcommand(word)) continue;
    const verb = nouns.length === 0 && SERVICE_FIRST.test(call.program) ? undefined : verbIn(word.text);
    // A word after an option may be its value, so only a destructive one counts.
    if (verb && (!option || isDestructive(verb))) {
      const action = { nouns: [...nouns], verb, phrase: [...nouns, word.text], operands: given.slice(at + 1) };
      const isDoubtful = option ? verb.objects.length > 0 : verb.kind === 'changes' || ALSO_A_NOUN.test(word.text);
      // In `logs delete-worker`, the second word is a name.
      const isName = doubtful?.verb?.kind === 'spares' && verb.objects.length > 0;
      if (!isDoubtful && !isName) return action;
      if (!option || nouns.length === 0) doubtful ??= action;
    }
    if (!option) nouns.push(word.text);
  }
  return doubtful ?? { nouns, phrase: nouns, operands: [] };
}

/** The arguments that are not options. */
export function argumentsOf({ words }: Call): Argument[] {
  const found: Argument[] = [];
  let option: string | undefined;
  for (const word of words.slice(0, MAX_WORDS)) {
    const [, name, value] = /^--?([\w-]+)(?:=(.*))?$/s.exec(word.text) ?? [];
    if (name === undefined) found.push({ word, option });
    else if (value !== undefined) found.push({ word: { ...word, text: value }, option: name });
    option = name && value === undefined && name !== '-' && !SWITCH.test(name) ? name : undefined;
  }
  return found;
}

function isSubcommand({ text }: Word): boolean {
  return text.length < 200 && (RPC_METHOD.test(text) || (SUBCOMMAND.test(text) && !FILE.test(text)));
}
