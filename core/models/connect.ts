import type { Cloud, Credentials, ProviderAddress, WireFormat } from '../../contracts/models.ts';
import type { Services } from '../platform/services.ts';
import { decrypt, encrypt, type Cell } from '../secrets/encryption.ts';
import type { StoredProvider } from './catalog.ts';
import type { OpenAccount } from './clouds/cloud-server.ts';
import { assertCredentialsFit } from './clouds/settings.ts';
import { ModelError, type ModelServer } from './model.ts';
import type { ConnectServer } from './streaming.ts';

type Deps = Pick<Services, 'config' | 'log'>;

/** Each SDK is loaded on first need. */
const FORMATS: Record<WireFormat, () => Promise<ConnectServer>> = {
  chat: async () => (await import('./compatible-server.ts')).connectCompatibleServer,
  responses: async () => (await import('./responses/responses-server.ts')).connectResponsesServer,
  messages: async () => (await import('./messages/messages-server.ts')).connectMessagesServer,
};

const CLOUDS: Record<Cloud['name'], () => Promise<OpenAccount>> = {
  bedrock: async () => (await import('./clouds/bedrock.ts')).openBedrock,
  vertex: async () => (await import('./clouds/vertex.ts')).openVertex,
};

export interface Connection extends ProviderAddress {
  /** The host's further settings for this SDK, such as OPENAI_ORG_ID, are meant for this provider. */
  ambient?: boolean;
}

/** What advice calls a provider's settings. The adapters word it for OpenAI's variables. */
export interface Terms {
  key: string;
  anotherKey?: string;
  address: string;
  model: string;
}

export const STORED_TERMS: Terms = {
  key: "the provider's key",
  anotherKey: 'another key under Settings > Models',
  address: "the provider's address",
  model: "the provider's model",
};
const ADVISED = /\b((another )?OPENAI_API_KEY|OPENAI_BASE_URL|PERDURE_MODEL)\b/g;

export async function connectTo(deps: Deps, address: Connection, terms = STORED_TERMS): Promise<ModelServer> {
  const rethrow = (error: unknown): never => reword(error, terms);
  const { cloud } = address;
  const server = await (cloud ? connectCloud(deps, address, cloud) : connectServer(deps, address)).catch(rethrow);
  return {
    reply: (model, request, options) => server.reply(model, request, options).catch(rethrow),
    listModels: (signal) => server.listModels(signal).catch(rethrow),
  };
}

async function connectServer({ config, log }: Deps, address: Connection): Promise<ModelServer> {
  const connect = await FORMATS[address.format ?? 'chat']();
  const [{ endpointAt }, { timeoutsIn }] = [await import('./chat/endpoint.ts'), await import('./chat/watchdog.ts')];
  const endpoint = endpointAt(address.baseUrl, address.apiKey);
  // The HTTP client's own refusal would quote the key.
  if (/[^\x20-\x7e]/.test(endpoint.key ?? '')) {
    throw new ModelError('model_key_refused', 'OPENAI_API_KEY holds a character that no key has. Copy it again.');
  }
  return connect({ ...endpoint, isolated: !address.ambient }, timeoutsIn(config), log);
}

async function connectCloud({ config, log }: Deps, address: Connection, cloud: Cloud): Promise<ModelServer> {
  assertCredentialsFit(address);
  const open = await CLOUDS[cloud.name]();
  const { cloudServer } = await import('./clouds/cloud-server.ts');
  const { timeoutsIn } = await import('./chat/watchdog.ts');
  return cloudServer(open(address, cloud), cloud, timeoutsIn(config), log);
}

export function addressOf({ config }: Deps, provider: StoredProvider): ProviderAddress {
  const { id, baseUrl, format, cloud, encryptedKey } = provider;
  const secret = encryptedKey ? decrypt(config, keyCell(id), encryptedKey) : undefined;
  if (!cloud) return { baseUrl, format, apiKey: secret };
  return { baseUrl, format, cloud, ...(JSON.parse(secret ?? '{}') as Credentials) };
}

/** What `addressOf` reads back. */
export function encryptCredentials({ config }: Deps, id: string, address: ProviderAddress): string | null {
  const { cloud, apiKey, awsKeys, serviceAccount } = address;
  const secret = cloud ? JSON.stringify({ apiKey, awsKeys, serviceAccount }) : apiKey;
  return secret ? encrypt(config, keyCell(id), secret) : null;
}

function keyCell(id: string): Cell {
  return { table: 'modelProviders', column: 'encryptedKey', id };
}

function reword(error: unknown, { key, address, model, anotherKey = `another ${key}` }: Terms): never {
  if (error instanceof ModelError) {
    const terms: Record<string, string> = {
      'another OPENAI_API_KEY': anotherKey,
      OPENAI_API_KEY: key,
      OPENAI_BASE_URL: address,
      PERDURE_MODEL: model,
    };
    error.message = error.message.replace(ADVISED, (name) => terms[name] ?? name);
  }
  throw error;
}
