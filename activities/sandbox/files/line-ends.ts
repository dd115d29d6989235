// The model is not shown the CR of a CRLF, so what it writes is given the line ends that the file has.

const NAMES: Record<string, string> = { '\r\n': 'CRLF', '\r': 'CR' };

/** New content for a whole file, with the line ends of its old content. `kept` names them unless they are LF. */
export function withEndsOf(before: string, content: string, path: string): { text: string; kept?: string } {
  const [hasCrlf, hasLf] = [before.includes('\r\n'), /(?<!\r)\n/.test(before)];
  if (hasCrlf && hasLf && content.includes('\n') && !content.includes('\r\n')) {
    throw new Error(
      `${path} has both CRLF and LF line ends, and write cannot tell which each line should get. Nothing was written. ` +
        'Use edit, which keeps them, or delete the file first.',
    );
  }
  if (hasLf || !before.includes('\r')) return { text: content };
  const end = hasCrlf ? '\r\n' : '\r';
  return { text: content.replace(/\r?\n/g, end), kept: `${NAMES[end]} line ends` };
}

/**
 * Replaces each `oldText` in `content`, where an LF of `oldText` also matches a CRLF. Each replacement gets the line ends
 * of the text that it replaces, or else of the line that it is in.
 */
export function replaceKeepingEnds(content: string, oldText: string, newText: string, path: string): string {
  const newLines = newText.split(/\r?\n/);
  const endOfLine = lineEndFinder(content);
  const parts: string[] = [];
  let at = 0;
  const take = (length: number): string => {
    const start = at;
    for (let left = length; left > 0; left--) at += content[at] === '\r' && content[at + 1] === '\n' ? 2 : 1;
    return content.slice(start, at);
  };
  for (const piece of content.replaceAll('\r\n', '\n').split(oldText).slice(0, -1)) {
    parts.push(take(piece.length));
    const ends = take(oldText.length).match(/\r?\n/g) ?? [endOfLine(at)];
    if (newLines.length > 1 && newLines.length !== ends.length + 1 && new Set(ends).size > 1) {
      throw new Error(
        `old_text spans both CRLF and LF line ends in ${path}, so it is unclear which the new lines should get. ` +
          'Nothing was written. Edit fewer lines at a time.',
      );
    }
    // A CR that the model wrote out is meant, unless the place has CRLF anyway.
    if (newText.includes('\r') && !ends.includes('\r\n')) parts.push(newText);
    else parts.push(newLines.reduce((text, line, index) => text + (ends[index - 1] ?? ends[0]) + line));
  }
  return parts.join('') + content.slice(at);
}

/** Gives the end of the line at a position. Positions must come in order. A last line without one takes the one before. */
function lineEndFinder(content: string): (position: number) => string {
  const last = content.lastIndexOf('\n');
  const withoutLf = content.includes('\r') ? '\r' : '\n';
  let next = -1;
  return (position) => {
    if (last < 0) return withoutLf;
    if (next < position) next = position > last ? last : content.indexOf('\n', position);
    return content[next - 1] === '\r' ? '\r\n' : '\n';
  };
}
