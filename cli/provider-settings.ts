import type { ChangeModelProvider } from '../client/index.ts';
import type { Cli } from './command.ts';
import { UsageError } from './exit.ts';
import { readText } from './local-files.ts';
import { readVariable, readWithoutEcho } from './secret-values.ts';

export interface ProviderOptions {
  key?: boolean;
  keyFromEnv?: string;
  awsKeys?: boolean;
  serviceAccount?: string;
  maxRequests?: number;
}

export function withProviderSettings(command: Cli): Cli {
  return command
    .option('--key', 'read the key from standard input')
    .option('--key-from-env <variable>', 'take the key from this variable')
    .option('--aws-keys', 'take AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and any AWS_SESSION_TOKEN from this shell')
    .option('--service-account <file>', "a Google service account's JSON key")
    .option('--max-requests <count>', 'at once, across all workers; 0 for no limit', Number);
}

export async function readProviderSettings(options: ProviderOptions): Promise<Omit<ChangeModelProvider, 'models'>> {
  const { key, keyFromEnv, awsKeys, serviceAccount, maxRequests } = options;
  if (Number.isNaN(maxRequests)) throw new UsageError('--max-requests takes a number.');
  const typed = key ? await readWithoutEcho('Key: ') : undefined;
  return {
    apiKey: keyFromEnv ? readVariable(keyFromEnv) : typed,
    awsKeys: awsKeys ? readAwsKeys() : undefined,
    serviceAccount: serviceAccount && (await readKeyFile(serviceAccount)),
    maxRequests: maxRequests === 0 ? null : maxRequests,
  };
}

function readAwsKeys(): ChangeModelProvider['awsKeys'] {
  return {
    accessKeyId: readVariable('AWS_ACCESS_KEY_ID'),
    secretAccessKey: readVariable('AWS_SECRET_ACCESS_KEY'),
    sessionToken: process.env.AWS_SESSION_TOKEN || undefined,
  };
}

async function readKeyFile(path: string): Promise<string> {
  if (path.trimStart().startsWith('{')) throw new UsageError("--service-account takes the path of the key's file.");
  return readText(path);
}
