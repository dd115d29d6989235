// The parsers are imported only when a text needs them, since `goal start` waits for this.
import type { Token } from 'marked';
import { attempt } from '../../util/inspect.js';

const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
const BARE_VALUE = /^(\s*- +|[\w-]+: +)([^"'[>|\s].*)$/gm;
const IMPORT = /(?<=^|[\s(*])@((?:\\ |[^\s#]){1,1024})/g;

export async function splitFrontMatter(text: string): Promise<{ fields: Record<string, unknown>; body: string }> {
  const [whole, source = ''] = FRONT_MATTER.exec(text) ?? [];
  if (!whole) return { fields: {}, body: text };
  const { parse } = (await import('yaml')).default;
  const read = (yaml: string): unknown => attempt((): unknown => parse(yaml, { logLevel: 'error' }));
  // People leave out the quotes that YAML needs around a glob, or around a description with a colon.
  const fields =
    read(source) ??
    read(source.replace(BARE_VALUE, (_, key: string, value: string) => key + JSON.stringify(value.trim())));
  if (typeof fields !== 'object' || fields === null) return { fields: {}, body: text };
  return { fields: { ...fields }, body: text.slice(whole.length) };
}

/** The paths that a text imports with `@`, and the text without its block comments. Code is left alone. */
export async function parseBody(body: string): Promise<{ text: string; imports: string[] }> {
  if (!body.includes('@') && !body.includes('<!--')) return { text: body, imports: [] };
  const { Lexer } = await import('marked');
  // Quotes that are nested thousands deep overflow the parser's stack.
  const tokens = attempt(() => new Lexer({ gfm: false }).lex(body)) ?? [];
  let text = '';
  let at = 0;
  for (const { type, raw } of tokens) {
    const start = body.indexOf(raw, at);
    if (start < 0) break;
    text += body.slice(at, start) + (type === 'html' && raw.startsWith('<!--') ? withoutComments(raw) : raw);
    at = start + raw.length;
  }
  const imports = [...proseOf(tokens).matchAll(IMPORT)].map(([, path = '']) => path.replaceAll('\\ ', ' '));
  return { text: text + body.slice(at), imports: [...new Set(imports)] };
}

function proseOf(tokens: readonly Token[]): string {
  const parts = tokens.map((token) => {
    if (token.type === 'code' || token.type === 'codespan') return ' ';
    if (token.type === 'html') return withoutComments(token.raw);
    const isEmphasis = (token.type === 'em' || token.type === 'strong') && !token.raw.includes('`');
    const inner = ('items' in token ? token.items : 'tokens' in token ? token.tokens : undefined) as
      | Token[]
      | undefined;
    return inner && !isEmphasis ? `\n${proseOf(inner)}\n` : token.raw;
  });
  return parts.join('');
}

function withoutComments(html: string): string {
  return html.replace(/<!--[\s\S]*?(-->|$)/g, (comment, end: string) => (end ? '' : comment));
}
