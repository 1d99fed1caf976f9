import { z } from 'zod';
import { Id, Timestamp } from './common.ts';
import { Usage } from './messages.ts';

export const WireFormat = z.enum(['chat', 'responses', 'messages']);
export type WireFormat = z.infer<typeof WireFormat>;

export const Effort = z.enum(['low', 'medium', 'high']).describe('How hard a reasoning model thinks.');
export type Effort = z.infer<typeof Effort>;

const ProviderName = z
  .string()
  .regex(/^[a-z0-9][a-z0-9-]{0,39}$/, 'A provider is named in lower-case letters, digits and hyphens.');
const ModelName = z.string().trim().min(1).max(200);

export const ModelRef = z
  .string()
  .regex(/^[a-z0-9][a-z0-9-]{0,39}(\/.{1,200})?$/, 'Name a model as provider/model, as `perdure models` lists it.')
  .describe("`provider/model`, or a provider for its first model. `default` is that of the installation's settings.");

export const ModelChoice = z.strictObject({ model: ModelRef.optional(), effort: Effort.optional() });
export type ModelChoice = z.infer<typeof ModelChoice>;

export const ProviderModel = z.strictObject({
  name: ModelName,
  contextTokens: z
    .number()
    .int()
    .min(1000)
    .optional()
    .describe("By default, the provider's or the catalog's; or else 128,000."),
  maxOutputTokens: z.number().int().min(1).optional().describe('The output limit, thinking included.'),
  tools: z.boolean().optional().describe('Whether it calls tools.'),
  images: z.boolean().optional().describe('Whether it sees images.'),
  reasoning: z.boolean().optional().describe('Whether it takes an effort.'),
  small: z.boolean().optional().describe('By default, by its window and its number of parameters.'),
});
export type ProviderModel = z.infer<typeof ProviderModel>;

const BaseUrl = z
  .url({ protocol: /^https?$/, error: 'must be an address that starts with http:// or https://' })
  .max(2000);
const ApiKey = z
  .string()
  .trim()
  .max(4000)
  .regex(/^[!-~]*$/, 'A key has no spaces and only ASCII characters. Copy it again.');
const Region = z.string().regex(/^[a-z][a-z0-9-]{1,39}$/, 'Name a region as the cloud does, such as europe-west1.');

export const Cloud = z
  .discriminatedUnion('name', [
    z.strictObject({
      name: z.literal('bedrock'),
      region: Region.regex(/^[a-z]{2,8}(-[a-z0-9]+)+-\d+$/, 'Name a region of AWS, such as us-east-1.'),
    }),
    z.strictObject({
      name: z.literal('vertex'),
      region: Region,
      project: z
        .string()
        .regex(/^[a-z0-9][a-z0-9.:-]{0,99}$/, "Give the project's id, not its name.")
        .optional()
        .describe("By default, the service account's."),
    }),
  ])
  .describe('Amazon Bedrock or Google Vertex.');
export type Cloud = z.infer<typeof Cloud>;

const AwsSecret = ApiKey.min(1, 'An access key needs its id and its secret.');

export const Credentials = z.strictObject({
  apiKey: ApiKey.optional(),
  awsKeys: z
    .strictObject({ accessKeyId: AwsSecret, secretAccessKey: AwsSecret, sessionToken: AwsSecret.optional() })
    .optional()
    .describe('For Bedrock, in place of `apiKey`.'),
  serviceAccount: z.string().max(20_000).optional().describe("For Vertex: the text of a service account's JSON key."),
});
export type Credentials = z.infer<typeof Credentials>;

const MaxRequests = z.number().int().min(1).max(10_000).nullable().describe('At once, across all workers.');

export const ModelProvider = z
  .object({
    id: Id,
    name: z.string(),
    format: WireFormat,
    baseUrl: z.string(),
    cloud: Cloud.nullable(),
    models: z.array(ProviderModel),
    defaultModel: z
      .string()
      .nullable()
      .describe("The one of its models that is the organization's default, if any is."),
    maxRequests: MaxRequests,
    hasKey: z.boolean(),
    createdAt: Timestamp,
  })
  .meta({ id: 'ModelProvider', description: 'Its key can never be read back.' });
export type ModelProvider = z.infer<typeof ModelProvider>;

export const AddedModelProvider = ModelProvider.extend({
  calledTool: z.boolean().describe('False if its model answered the trial without the tool call that was asked for.'),
});
export type AddedModelProvider = z.infer<typeof AddedModelProvider>;

export const ProviderAddress = Credentials.extend({
  baseUrl: BaseUrl,
  format: WireFormat.optional().describe("By default, that of a preset's address, or else `chat`."),
  cloud: Cloud.optional(),
});
export type ProviderAddress = z.infer<typeof ProviderAddress>;

export const AddModelProvider = ProviderAddress.extend({
  baseUrl: BaseUrl.optional().describe("A cloud's is by default that of its region."),
  name: ProviderName.optional().describe('By default, made from the address.'),
  model: ModelName.optional().describe('Its first model. Not needed for a preset, or if the server has only one.'),
  use: z.boolean().optional().describe("Makes that model the organization's default. Otherwise no run moves to it."),
  maxRequests: MaxRequests.optional(),
});
export type AddModelProvider = z.infer<typeof AddModelProvider>;

export const ChangeModelProvider = Credentials.extend({
  models: z.array(ProviderModel).min(1).max(200).optional(),
  maxRequests: MaxRequests.optional(),
}).describe('New credentials are tried before they are stored.');
export type ChangeModelProvider = z.infer<typeof ChangeModelProvider>;

export const DefaultModel = z.strictObject({ model: ModelRef });
export type DefaultModel = z.infer<typeof DefaultModel>;

export const TestProvider = z.strictObject({ model: ModelName.optional().describe('By default, its first.') });

export const TrialCheck = z.object({
  name: z.enum(['tool_call', 'parallel_calls', 'image', 'reasoning', 'cache']),
  outcome: z.enum(['passed', 'failed', 'not_applicable']),
  detail: z.string().describe('What was seen, or the cause.'),
});
export type TrialCheck = z.infer<typeof TrialCheck>;

export const ProviderTrial = z.object({
  model: z.string(),
  calledTool: z.boolean().describe('The one check that the agent cannot work without.'),
  milliseconds: z.number().describe('Of that first call.'),
  checks: z.array(TrialCheck),
  usage: Usage,
});
export type ProviderTrial = z.infer<typeof ProviderTrial>;

export const ProviderPreset = z.object({
  name: z.string(),
  title: z.string(),
  format: WireFormat,
  baseUrl: z.string(),
  model: z.string().optional().describe('The one that serves unless another is named.'),
  cloud: z.enum(['bedrock', 'vertex']).optional(),
});
export type ProviderPreset = z.infer<typeof ProviderPreset>;

export const ModelRouting = z
  .strictObject({
    default: ModelRef.optional().describe("By default, the organization's, or else the installation's."),
    effort: Effort.optional(),
    helper: ModelRef.optional().describe("For helpers whose role names none. By default, the lead's."),
    summary: ModelRef.optional(),
    title: ModelRef.optional(),
    memory: ModelRef.optional(),
    fallbacks: z.array(ModelRef).max(10).optional().describe('Tried in order when a provider fails.'),
    allowed: z.array(z.string().min(1).max(250)).min(1).max(200).optional().describe('With `*`. By default, all.'),
  })
  .meta({ id: 'ModelRouting' });
export type ModelRouting = z.infer<typeof ModelRouting>;

export const OfferedModel = z.object({ model: z.string(), isDefault: z.boolean(), allowed: z.boolean() });
export type OfferedModel = z.infer<typeof OfferedModel>;

export const ModelInForce = z
  .object({
    source: z.enum(['stored', 'environment', 'embedded']),
    provider: z.string().nullable().describe("A stored provider's name."),
    description: z.string().describe('In one line, for people.'),
    model: z.string().nullable().describe('Null if the server is asked for it.'),
    host: z.string().nullable(),
    downloadSize: z.string().nullable().describe('What the embedded model has yet to download, in words.'),
  })
  .meta({ id: 'ModelInForce' });
export type ModelInForce = z.infer<typeof ModelInForce>;

export const ModelOutage = z.object({ code: z.string(), error: z.string(), runs: z.number(), since: Timestamp });
export type ModelOutage = z.infer<typeof ModelOutage>;

export const ResumedRuns = z.object({ resumed: z.number() });
export type ResumedRuns = z.infer<typeof ResumedRuns>;
