import type { Rates } from '../../../contracts/usage.ts';
import type { StatedFacts } from '../model.ts';
import { findPublished, type Vendor } from './published.ts';

type Find = (name: string) => Promise<StatedFacts | undefined>;

/** Claude costs this much more at a regional address of Vertex than at the global one. */
const REGIONAL_MARKUP = 1.1;
/** OpenAI keeps the whole output limit free in windows from this size up. */
const SPLIT_WINDOW = 400_000;
/** What every Seed model has at least. The catalog has none of them, and their prices are in yuan. */
const DOUBAO_SEED: StatedFacts = { contextTokens: 256_000, maxInputTokens: 224_000, maxOutputTokens: 32_000 };

const on = (vendor: Vendor) => (name: string) => findPublished(vendor, name);

const HOSTS: [host: RegExp, find: Find][] = [
  [/^([a-z]+\.)?api\.openai\.com$/, (name) => findGpt('openai', name)],
  [/\.(openai|cognitiveservices|services\.ai)\.azure\.com$/, findOnAzure],
  [/^api\.anthropic\.com$/, findClaude],
  [/^generativelanguage\.googleapis\.com$/, (name) => findGemini(lastPart(name))],
  [/^aiplatform\.googleapis\.com$/, (name) => findOnVertex(name, 1)],
  [/^([a-z0-9-]+-aiplatform|aiplatform\.[a-z]+\.rep)\.googleapis\.com$/, (name) => findOnVertex(name, REGIONAL_MARKUP)],
  // The last part of a profile's ARN is its id.
  [/^bedrock-[a-z-]+\.[a-z0-9-]+\.(amazonaws\.com|api\.aws)$/, (name) => findPublished('bedrock', lastPart(name))],
  [/^dashscope-intl\.aliyuncs\.com$/, findQwen],
  // Each of its other regions has prices of its own.
  [/^dashscope(-[a-z]+)?\.aliyuncs\.com$|\.maas\.aliyuncs\.com$/, async (name) => withoutPrice(await findQwen(name))],
  [/^ark\.[a-z0-9-]+\.(volces|bytepluses)\.com$/, async (name) => (/^(doubao-)?seed-/.test(name) ? DOUBAO_SEED : {})],
  [/^api\.deepseek\.com$/, on('deepseek')],
  [/^([a-z]+\.)?openrouter\.ai$/, on('openrouter')],
  [/^ai-gateway\.vercel\.sh$/, on('vercel')],
  [/^api\.cerebras\.ai$/, on('cerebras')],
  [/^api\.fireworks\.ai$/, on('fireworks')],
  [/^api\.groq\.com$/, on('groq')],
  [/^api\.mistral\.ai$/, on('mistral')],
  [/^api\.moonshot\.ai$/, on('moonshot')],
  [/^api\.together\.(ai|xyz)$/, on('together')],
  [/^api\.x\.ai$/, on('xai')],
];

/** The address decides: under the same name, another server may have any window and any price. */
export async function findInCatalog(baseUrl: string, name: string): Promise<StatedFacts> {
  const { hostname } = new URL(baseUrl);
  const [, find = findBehindGateway] = HOSTS.find(([host]) => host.test(hostname)) ?? [];
  return (await find(name)) ?? {};
}

/** Nobody else can serve Claude, and its API demands an output limit. */
async function findBehindGateway(name: string): Promise<StatedFacts | undefined> {
  const claude = /claude-.*/.exec(name)?.[0].replaceAll('.', '-');
  return claude ? { maxOutputTokens: (await findClaude(claude))?.maxOutputTokens } : undefined;
}

/** Vercel's gateway passes list prices on, and keeps older models for longer. */
async function findGpt(vendor: Vendor, name: string): Promise<StatedFacts | undefined> {
  const facts = (await findPublished(vendor, name)) ?? (await findPublished('vercel', `openai/${name}`));
  const { contextTokens = 0, maxOutputTokens = 0 } = facts ?? {};
  if (!facts?.reasoning || contextTokens < SPLIT_WINDOW || /^deepseek/i.test(name)) return facts;
  return { ...facts, maxInputTokens: contextTokens - maxOutputTokens };
}

function findOnAzure(name: string): Promise<StatedFacts | undefined> {
  return name.startsWith('claude-') ? findClaude(name) : findGpt('azure', name);
}

/** The clouds serve a model for longer than Anthropic does, at its price on their global addresses. */
async function findClaude(name: string): Promise<StatedFacts | undefined> {
  return (await findPublished('anthropic', name)) ?? findPublished('bedrock', `global.anthropic.${name}`);
}

/** The catalog's own entry for 2.5 Pro differs from Google's price, and lacks that for long prompts. */
function findGemini(name: string): Promise<StatedFacts | undefined> {
  return name === 'gemini-2.5-pro' ? findPublished('vercel', `google/${name}`) : findPublished('gemini', name);
}

async function findOnVertex(path: string, markup: number): Promise<StatedFacts | undefined> {
  const name = lastPart(path);
  if (!name.startsWith('claude-')) return findGemini(name);
  const facts = await findClaude(name);
  return facts?.price ? { ...facts, price: markUp(facts.price, markup) } : facts;
}

/** Only Alibaba serves its closed models, so what gateways say of those holds for it too. */
async function findQwen(name: string): Promise<StatedFacts | undefined> {
  const own = await findPublished('qwen', name);
  if (!/^qwen.*-(max|plus|flash)\b/.test(name)) return own;
  const resold = await findPublished('vercel', `alibaba/${name}`);
  // OpenRouter sells them at a discount.
  return { ...(own ?? resold ?? (await findPublished('openrouter', `qwen/${name}`))), price: resold?.price };
}

function withoutPrice(facts: StatedFacts | undefined): StatedFacts {
  return { ...facts, price: undefined };
}

function markUp({ tiers = [], ...base }: Rates, markup: number): Rates {
  const up = (rate: number): number => Number((rate * markup).toPrecision(12));
  const raise = ({ input, cached, cacheWrite, output }: Omit<Rates, 'tiers'>) => ({
    input: up(input),
    cached: cached && up(cached),
    cacheWrite: cacheWrite && up(cacheWrite),
    output: up(output),
  });
  return { ...raise(base), tiers: tiers.map((tier) => ({ above: tier.above, ...raise(tier) })) };
}

function lastPart(name: string): string {
  return name.slice(name.lastIndexOf('/') + 1);
}
