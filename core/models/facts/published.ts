import type { StatedFacts } from '../model.ts';

/*! The catalog's figures are from @earendil-works/pi-ai. Copyright Mario Zechner, MIT License. */

interface Cost {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

interface Entry {
  contextWindow: number;
  maxTokens: number;
  input: string[];
  reasoning: boolean;
  cost: Cost & { tiers?: (Cost & { inputTokensAbove: number })[] };
}

export type Vendor =
  | 'anthropic'
  | 'azure'
  | 'bedrock'
  | 'cerebras'
  | 'deepseek'
  | 'fireworks'
  | 'gemini'
  | 'groq'
  | 'mistral'
  | 'moonshot'
  | 'openai'
  | 'openrouter'
  | 'qwen'
  | 'together'
  | 'vercel'
  | 'xai';

/** Each provider's part is bundled on its own, and read only by a process that meets that provider. */
const CATALOGS: Record<Vendor, () => Promise<Record<string, Entry>>> = {
  anthropic: async () => (await import('@earendil-works/pi-ai/providers/anthropic.models')).ANTHROPIC_MODELS,
  azure: async () => (await import('@earendil-works/pi-ai/providers/azure.models')).AZURE_MODELS,
  bedrock: async () => (await import('@earendil-works/pi-ai/providers/amazon-bedrock.models')).AMAZON_BEDROCK_MODELS,
  cerebras: async () => (await import('@earendil-works/pi-ai/providers/cerebras.models')).CEREBRAS_MODELS,
  deepseek: async () => (await import('@earendil-works/pi-ai/providers/deepseek.models')).DEEPSEEK_MODELS,
  fireworks: async () => (await import('@earendil-works/pi-ai/providers/fireworks.models')).FIREWORKS_MODELS,
  gemini: async () => (await import('@earendil-works/pi-ai/providers/google.models')).GOOGLE_MODELS,
  groq: async () => (await import('@earendil-works/pi-ai/providers/groq.models')).GROQ_MODELS,
  mistral: async () => (await import('@earendil-works/pi-ai/providers/mistral.models')).MISTRAL_MODELS,
  moonshot: async () => (await import('@earendil-works/pi-ai/providers/moonshotai.models')).MOONSHOTAI_MODELS,
  openai: async () => (await import('@earendil-works/pi-ai/providers/openai.models')).OPENAI_MODELS,
  openrouter: async () => (await import('@earendil-works/pi-ai/providers/openrouter.models')).OPENROUTER_MODELS,
  qwen: async () => (await import('@earendil-works/pi-ai/providers/qwen-token-plan.models')).QWEN_TOKEN_PLAN_MODELS,
  together: async () => (await import('@earendil-works/pi-ai/providers/together.models')).TOGETHER_MODELS,
  vercel: async () =>
    (await import('@earendil-works/pi-ai/providers/vercel-ai-gateway.models')).VERCEL_AI_GATEWAY_MODELS,
  xai: async () => (await import('@earendil-works/pi-ai/providers/xai.models')).XAI_MODELS,
};

/** `-2025-08-07`, `-20250929`, `@20250929`, `-0902` or `-001`, then perhaps Bedrock's `-v1:0`. */
const SNAPSHOT = /(?:[-@](?:(\d{4}-\d\d-\d\d|\d{8}|\d{4}|00\d)|latest))?(?:-v\d:\d)?$/;

/** By its name, or else as another snapshot of the same model. Never by a prefix: `-pro` may cost 12 times as much. */
export async function findPublished(vendor: Vendor, name: string): Promise<StatedFacts | undefined> {
  const wanted = split(name);
  const family = Object.entries(await CATALOGS[vendor]())
    .map(([id, entry]) => ({ ...split(id), entry }))
    .filter(({ stem }) => stem === wanted.stem);
  const same = family.find(({ date }) => date === wanted.date);
  const { entry } = same ?? family.find(({ date }) => !date) ?? family.at(-1) ?? {};
  if (!entry) return undefined;
  // Where snapshots are listed one by one, another may have another price.
  const unlisted = !same && wanted.date && family.some(({ date }) => date);
  return { ...toFacts(entry), ...(unlisted && { price: undefined }) };
}

function split(name: string): { stem: string; date: string | undefined } {
  const id = name.toLowerCase();
  return { stem: id.replace(SNAPSHOT, ''), date: SNAPSHOT.exec(id)?.[1]?.replaceAll('-', '') };
}

/** The catalog holds only models that call tools, and writes 0 for what it does not know. */
function toFacts({ contextWindow, maxTokens, input, reasoning, cost }: Entry): StatedFacts {
  const rates = ({ cacheRead, cacheWrite, ...rest }: Cost) => ({
    input: rest.input,
    cached: cacheRead || undefined,
    cacheWrite: cacheWrite || undefined,
    output: rest.output,
  });
  const tiers = (cost.tiers ?? []).map((tier) => ({ above: tier.inputTokensAbove, ...rates(tier) }));
  return {
    contextTokens: contextWindow || undefined,
    maxOutputTokens: maxTokens || undefined,
    tools: true,
    images: input.includes('image'),
    reasoning,
    price: cost.input > 0 && cost.output > 0 ? { ...rates(cost), tiers } : undefined,
  };
}
