export interface Figure {
  measure: string;
  unit: 'ms' | 'KB' | 'MiB' | '%' | 'times' | 'goals' | 'cents';
  value: number;
  /** The most that the value may be, as a ratio to the peer's. */
  ratioAtMost?: number;
  under?: number;
  exactly?: number;
}

/** A Markdown table. The peer's figures are matched by their measure. */
export function table(ours: Figure[], peers: Figure[]): string {
  const figures = new Map([...ours, ...peers].map((figure) => [figure.measure, figure]));
  const rows = [...figures.values()].map((figure) => {
    const [our, peer] = [ours, peers].map((side) => side.find(({ measure }) => measure === figure.measure));
    const ratio = our && peer && our.value / peer.value;
    return [figure.measure, amount(our), amount(peer), ratio?.toFixed(2) ?? '', ...target(figure, our?.value, ratio)];
  });
  const head = ['Measure', '`goal`', 'Peer', 'Ratio', 'Target', 'Result'];
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function median(values: number[]): number {
  const middle = values.toSorted((a, b) => a - b)[values.length >> 1];
  if (middle === undefined) throw new Error('Nothing was measured.');
  return middle;
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function amount(figure: Figure | undefined): string {
  if (!figure) return '';
  const { value, unit } = figure;
  return `${value.toLocaleString('en', { maximumFractionDigits: value < 100 ? 1 : 0 })} ${unit}`;
}

function target({ ratioAtMost, under, exactly, unit }: Figure, value?: number, ratio?: number): [string, string] {
  const result = (measured: number | undefined, holds: (measured: number) => boolean) =>
    measured === undefined ? '' : holds(measured) ? 'reached' : '**missed**';
  if (ratioAtMost) return [`ratio at most ${ratioAtMost}`, result(ratio, (it) => it <= ratioAtMost)];
  if (under) return [`under ${under} ${unit}`, result(value, (it) => it < under)];
  if (exactly) return [`${exactly} ${unit}`, result(value, (it) => it === exactly)];
  return ['', ''];
}
