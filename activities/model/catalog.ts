import type { ModelFacts, Price, Settings } from '../store/settings.js';

const price = (input: number, output: number, cacheRead: number): Price => ({
  input,
  output,
  cacheRead,
  cacheWrite: input * 1.25,
  cacheWriteHour: input * 2,
});

interface Listing extends ModelFacts {
  /** The whole request costs this once the prompt passes 100,000 tokens. */
  longPrice?: Price;
}

const LARGE = { contextTokens: 1_000_000, maxOutputTokens: 128_000 };
const SMALL = { contextTokens: 200_000, maxOutputTokens: 64_000 };

/** List prices of January 2027. */
const CATALOG: [names: string[], listing: Listing][] = [
  [['opus-5-6', 'opus-5-5'], { ...LARGE, price: price(4, 20, 0.2) }],
  [['sonnet-5-6', 'sonnet-5-5'], { ...LARGE, price: price(2, 10, 0.1) }],
  [['haiku-5-5'], { ...LARGE, price: price(0.1, 0.5, 0.01), longPrice: price(0.5, 2.5, 0.05) }],
  [['fable-5-2', 'mythos-5-2'], { ...LARGE, price: price(8, 40, 0.2) }],
  [['fable-5-1', 'mythos-5-1'], { ...LARGE, price: price(10, 50, 0.25) }],
  [['fable-5', 'mythos-5'], { ...LARGE, price: price(10, 50, 1) }],
  [['opus-5', 'opus-4-8', 'opus-4-7', 'opus-4-6'], { ...LARGE, price: price(5, 25, 0.5) }],
  [['sonnet-5'], { ...LARGE, price: price(2, 10, 0.2) }],
  [['opus-4-5'], { ...SMALL, price: price(5, 25, 0.5) }],
  [['sonnet-4-6'], { ...LARGE, maxOutputTokens: 64_000, price: price(3, 15, 0.3) }],
  [['sonnet-4-5'], { ...SMALL, price: price(3, 15, 0.3) }],
  [['haiku-4-5'], { ...SMALL, price: price(1, 5, 0.1) }],
];

/** An unknown model is charged at the highest price in the catalog. */
const HIGHEST_PRICE = price(10, 50, 1);

type Configured = Pick<Settings, 'models'>;

/** The catalog, overlaid with the user's config. Gateways' prefixes and date suffixes make no difference. */
export function factsOf(model: string, { models }: Configured): Listing {
  // Foundry serves fast mode as a model of its own, at a higher price.
  const name = model.endsWith('-fast') ? '' : nameBehind(model);
  const listed = CATALOG.find(([names]) => names.includes(name))?.[1];
  const configured = Object.hasOwn(models, model) ? models[model] : undefined;
  return { ...listed, ...configured, ...(configured?.price && { longPrice: undefined }) };
}

/** Such as `opus-5-6`. It is empty for an id that does not name its model, as a deployment's or an ARN may not. */
export function nameBehind(id: string): string {
  return /claude-([a-z]+(?:[-.]\d{1,2}(?!\d))+)/.exec(id)?.[1]?.replaceAll('.', '-') ?? '';
}

export function priceOf(model: string, configured: Configured, promptTokens: number): Price {
  const facts = factsOf(model, configured);
  return (promptTokens > 100_000 && facts.longPrice) || (facts.price ?? HIGHEST_PRICE);
}
