import { createPrivateKey } from 'node:crypto';
import { z } from 'zod';
import { attempt } from '../../../contracts/attempt.ts';
import type { AddModelProvider, Cloud, Credentials, ProviderAddress, WireFormat } from '../../../contracts/models.ts';
import { Refusal } from '../../platform/errors.ts';

const GOOGLE_TOKEN_URL = 'https://oauth2.googleapis.com/token';
const GOOGLE_TOKEN_URLS = new Set([GOOGLE_TOKEN_URL, 'https://accounts.google.com/o/oauth2/token']);

// Google's other kinds of credential name files to read, programs to run and addresses to fetch, all on our host.
const KeyFile = z.object({
  type: z.literal('service_account'),
  client_email: z.string().min(1),
  private_key: z.string(),
  project_id: z.string().optional(),
  token_uri: z.url().default(GOOGLE_TOKEN_URL),
});

export interface ServiceAccount {
  email: string;
  privateKey: string;
  project: string | undefined;
  tokenUrl: string;
}

/** With the address of its region, unless another is given, and the project of its service account. */
export function cloudAddress(request: AddModelProvider, given: Cloud): ProviderAddress {
  const { baseUrl = regionalUrl(given), apiKey, awsKeys, serviceAccount } = request;
  const address = { baseUrl, cloud: given, apiKey, awsKeys, serviceAccount };
  assertCredentialsFit(address);
  if (given.name === 'bedrock') return address;
  const project = given.project ?? readServiceAccount(serviceAccount, baseUrl).project;
  if (!project) throw new Refusal('invalid', "The service account's key names no project, so give one.");
  return { ...address, cloud: { ...given, project } };
}

/** A cloud with no credentials would be left to those of the host, which are not its admin's to use. */
export function assertCredentialsFit({
  cloud,
  apiKey,
  awsKeys,
  serviceAccount,
}: Credentials & { cloud?: Cloud }): void {
  if (cloud?.name === 'bedrock') {
    if (serviceAccount || !apiKey === !awsKeys) {
      throw new Refusal('invalid', 'Amazon Bedrock takes either a Bedrock API key, or an access key with its secret.');
    }
  } else if (cloud) {
    if (!serviceAccount || apiKey || awsKeys) {
      throw new Refusal('invalid', "Google Vertex takes a service account's JSON key, and no other credential.");
    }
  } else if (awsKeys || serviceAccount) {
    throw new Refusal('invalid', 'Access keys are for Amazon Bedrock, and a service account is for Google Vertex.');
  }
}

export function readServiceAccount(json: string | undefined, baseUrl: string): ServiceAccount {
  const { data: file } = KeyFile.safeParse(attempt(() => JSON.parse(json?.trim() ?? '') as unknown));
  if (!file) {
    const advice = 'Create one of the type JSON under IAM > Service accounts > Keys, and give the whole file.';
    throw new Refusal('invalid', `That is not the key of a Google service account. ${advice}`);
  }
  if (attempt(() => createPrivateKey(file.private_key).asymmetricKeyType) !== 'rsa') {
    throw new Refusal('invalid', "The service account's `private_key` is damaged. Give the file as Google made it.");
  }
  const isGoogle = GOOGLE_TOKEN_URLS.has(file.token_uri);
  // Or a token that some service near our host hands out could be sent on to an address of the admin's choice.
  if (!isGoogle && new URL(file.token_uri).origin !== new URL(baseUrl).origin) {
    throw new Refusal(
      'invalid',
      "The service account's `token_uri` is neither Google's nor at the provider's address.",
    );
  }
  const tokenUrl = isGoogle ? GOOGLE_TOKEN_URL : file.token_uri;
  return { email: file.client_email, privateKey: file.private_key, project: file.project_id, tokenUrl };
}

/** One account serves models of several makers, each in its maker's API. An ARN may hide the name of Claude. */
export function formatOn(cloud: Cloud, model: string): WireFormat {
  if (/claude|^arn:(?![^/]*\/.*\.)/.test(model)) return 'messages';
  return cloud.name === 'bedrock' && /openai\.gpt-(?!oss)/.test(model) ? 'responses' : 'chat';
}

function regionalUrl({ name, region }: Cloud): string {
  if (name === 'bedrock') return `https://bedrock-runtime.${region}.amazonaws.com`;
  if (region === 'global') return 'https://aiplatform.googleapis.com/v1';
  const host = region === 'us' || region === 'eu' ? `aiplatform.${region}.rep` : `${region}-aiplatform`;
  return `https://${host}.googleapis.com/v1`;
}
