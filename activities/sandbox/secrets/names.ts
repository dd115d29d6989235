const SECRET_NAMES = [
  /(TOKEN|SECRETS?|PASSWORDS?|PASSWD|PASSPHRASE|CREDENTIALS?|(API|ACCESS|SECRET|PRIVATE)_?KEYS?)\d*(_|$)/,
  /(^|_)(KEY|PASS|AUTH|AUTHORIZATION|BEARER|COOKIE|CREDS|PAT|JWT|DSN|WEBHOOK|MNEMONIC)\d*(_|$)/,
  /_(PWD|PW|CONNECTION_STRING)$|^(SSHPASS|BW_SESSION|OP_SESSION_.*|TEMPORAL_GRPC_META_.*|(ANTHROPIC|OTEL)_.*HEADERS)$/,
];
const HARMLESS_NAME = /^GIT_CONFIG_KEY_\d+$|_SOCK$|(PUBLIC|PUBLISHABLE)_KEY$/;
const SETTING_NAME = new RegExp(
  `_(${`ALG ALGORITHM AUDIENCE BACKEND DAYS DIR DOMAIN DRIVER EMAIL ENABLED ENDPOINT EXPIRATION EXPIRES EXPIRES_IN EXPIRY
    FILE HEADER HOST ID ISSUER LENGTH LIFETIME METHOD MINUTES MODE MODEL MS NAME PATH PORT PREFIX PROVIDER REGION SCOPES?
    SECONDS STRATEGY TIMEOUT TTL TYPE URI URL USER USERNAME VERSION`.replace(/\s+/g, '|')})$`,
);
const LOOKUP_KEY = /(^|_)(CACHE|FOREIGN|OBJECT|PARTITION|PRIMARY|PROJECT|ROUTING|SORT)_KEY$/;

/** Also for the keys of settings files, such as `smtpPass` or `api-key`. */
export function isSecretName(name: string): boolean {
  const words = inCapitals(name);
  return !HARMLESS_NAME.test(words) && SECRET_NAMES.some((pattern) => pattern.test(words));
}

/** `TOKEN_TTL` and `SORT_KEY` sound secret, but usually hold an ordinary setting. */
export function isSettingName(name: string): boolean {
  const words = inCapitals(name);
  return SETTING_NAME.test(words) || LOOKUP_KEY.test(words);
}

function inCapitals(name: string): string {
  return name.replace(/[^a-zA-Z\d]|(?<=[a-z])(?=[A-Z])/g, '_').toUpperCase();
}
