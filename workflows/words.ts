import prettyMs from 'pretty-ms';

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}

export function duration(ms: number): string {
  return prettyMs(ms, { unitCount: 2, secondsDecimalDigits: ms < 10_000 ? 1 : 0 });
}

/** At most `max` characters, with an ellipsis where it was cut. */
export function clip(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function oneLine(text: string, max: number): string {
  return clip(
    text
      .slice(0, max * 4)
      .replace(/\s+/g, ' ')
      .trim(),
    max,
  );
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** The first few items, and how many more there are. */
export function some(items: readonly string[], max = 5): string {
  return items.slice(0, max).join(', ') + (items.length > max ? ` and ${items.length - max} more` : '');
}

/** Enough of a goal's id to name it in a command. */
export const shortId = (id: string): string => id.slice(0, 6);

/** A state or a verdict as ordinary words, such as "not met". */
export const inWords = (name: string): string => name.replaceAll('_', ' ');

/** What to do about a baseline that failed and names withheld variables. */
export function withheldAdvice(goalId: string, names: readonly string[]): string {
  const [verb, them] = names.length === 1 ? ['is', 'it'] : ['are', 'them'];
  const command = `goal amend ${shortId(goalId)} ${names.map((name) => `--env ${name}`).join(' ')}`;
  return `A check failed its baseline and names ${some(names)}, which ${verb} withheld from commands. To let ${them} in: \`${command}\``;
}
