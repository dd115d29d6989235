// What a value looks like: a word, an example, a path, or something that a machine made up.

const STOCK = new Set(
  `admin administrator anonymous changeit changeme database default development disabled dummy example false guest
   localhost minioadmin mongodb mysql none null optional pass password placeholder postgres postgresql production
   rabbitmq redis required root secret standard test testing true undefined user username 12345678`.split(/\s+/),
);

const EXAMPLE_WORD =
  /(^|[^a-z\d])(your[a-z]*|change_?(me|it|this)?|replace(me)?|example|sample|placeholder|dummy|todo|insert|here|x{3,})($|[^a-z\d])/i;
/** `<token>`, `${TOKEN}`, `$(command)`, `{{ token }}`, `***`, or an address in a password manager. */
const STANDS_FOR_A_VALUE = /^(<.*>|\[.*\]|\$[A-Z_][A-Z\d_]*|\$[{(].*|\{\{.*|[*.x-]+|op:\/\/.*|pass(word)?)$/;

const ONSET = '(?:s?[cpt][hlr]?|[bfg][lr]?|[dw]r|thr|[sw]h|s[klmnw]|tw|qu|[dhjklmnrsvwxz])';
const CODA = '(?:[lnr]?(?:[cst]h|[bcdfgkmnpstvxz])|ck|ght?|[cfpsx]t|s[kp]|m[bp]|ff|ll|pp|ss|rl|[hlrw])s?';
const SYLLABLES = new RegExp(`^${ONSET}?(?:[aeiouy]+(?![aeiouy])(?:${CODA})?${ONSET}?)+$`);
const MAX_WORD_LENGTH = 14;

/** A default that everybody knows, such as `postgres`. */
export function isStock(value: string): boolean {
  return STOCK.has(value.toLowerCase());
}

/** Text that shows where a secret goes, such as `your-key-here`. */
export function isExample(value: string): boolean {
  return STANDS_FOR_A_VALUE.test(value) || (EXAMPLE_WORD.test(value) && !looksRandom(value));
}

/** Whether it can be read as one word, and so may well be the name of a module or a folder too. */
export function isWord(value: string): boolean {
  return (
    value.length <= MAX_WORD_LENGTH && /^([A-Z]?[a-z]+|[A-Z]+)$/.test(value) && SYLLABLES.test(value.toLowerCase())
  );
}

export function isPath(value: string): boolean {
  return /^(~?(\/[\w.@-]{1,24}){2,}|\.\.?(\/[\w.@-]{1,24})+|[\w./-]{1,100}\.(pem|key|crt|json|p12|txt))$/.test(value);
}

/** Whether some stretch of it changes between letters, capitals and digits more often than names do. */
export function looksRandom(value: string): boolean {
  return (value.match(/[A-Za-z\d]{10,}/g) ?? []).some(
    (run) => (run.match(/\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z](?![a-z]{2})/g) ?? []).length >= 3,
  );
}
