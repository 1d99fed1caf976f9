import type { ProviderAddress, ProviderModel } from '../../../contracts/models.ts';
import { Refusal } from '../../platform/errors.ts';
import { newId } from '../../platform/ids.ts';
import type { Services } from '../../platform/services.ts';
import type { Actor } from '../../tenancy/actor.ts';
import { recordUsage } from '../../usage/record.ts';
import { connectTo } from '../connect.ts';
import { findInCatalog } from '../facts/hosted.ts';
import { ModelError, type ListedModel, type ModelServer } from '../model.ts';
import { judgeToolCall, TOOL_CALL } from './checks.ts';

type Deps = Pick<Services, 'db' | 'config' | 'log'>;

const TRIAL_MS = 60_000;
const NAMES_SHOWN = 10;
const MIN_CONTEXT_TOKENS = 1000;

/** The one call that a provider must answer before it or its key is stored. False if it called no tool. */
export async function callsTool(
  deps: Deps,
  { workspaceId, memberId }: Actor,
  provider: ProviderAddress & { name: string },
  { name, maxOutputTokens, price: listed }: Pick<ListedModel, 'name' | 'maxOutputTokens' | 'price'>,
): Promise<boolean> {
  const reply = await reach(deps, provider, (server, signal) =>
    server.reply(name, { ...TOOL_CALL, maxOutputTokens }, { signal }),
  );
  const price = listed ?? (await findInCatalog(provider.baseUrl, name)).price;
  const entry = { id: newId('use'), workspaceId, memberId, model: `${provider.name}/${name}`, price };
  await recordUsage(deps.db, { ...entry, purpose: 'test', outcome: 'used', usage: reply.usage });
  return judgeToolCall(reply).outcome === 'passed';
}

async function listChatModels(deps: Deps, address: ProviderAddress): Promise<ListedModel[]> {
  const listed = await reach(deps, address, (server, signal) => server.listModels(signal));
  return listed.filter(({ name }) => !/embed|rerank/i.test(name));
}

export async function discover(deps: Deps, address: ProviderAddress): Promise<ProviderModel[]> {
  return (await listChatModels(deps, address)).map(({ name, contextTokens = 0 }) => ({
    name,
    ...(contextTokens >= MIN_CONTEXT_TOKENS && { contextTokens }),
  }));
}

/** The model that was named, with what the server lists of it, or else the server's only one. */
export async function firstModel(
  deps: Deps,
  address: ProviderAddress,
  model: string | undefined,
): Promise<ListedModel> {
  if (model) {
    const offered = await listChatModels(deps, address).catch(() => []);
    return offered.find(({ name }) => name === model) ?? { name: model, contextTokens: undefined };
  }
  const listed = await listChatModels(deps, address);
  const [only] = listed;
  if (only && listed.length === 1) return only;
  const names = listed.slice(0, NAMES_SHOWN).map(({ name }) => name);
  const problem = only
    ? `serves ${listed.length} models. Name one of them, such as: ${names.join(', ')}.`
    : "lists no chat model. Name one, and check the provider's address, which usually ends in /v1.";
  throw new Refusal('invalid', `The model server ${problem}`);
}

async function reach<T>(
  deps: Deps,
  address: ProviderAddress,
  use: (server: ModelServer, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const signal = AbortSignal.timeout(TRIAL_MS);
  try {
    return await use(await connectTo(deps, address), signal);
  } catch (error) {
    if (signal.aborted) throw new Refusal('invalid', 'The model server did not answer within a minute. Try again.');
    throw error instanceof ModelError ? new Refusal('invalid', error.message) : error;
  }
}
