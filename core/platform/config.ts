import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { Duration } from '../../contracts/durations.ts';
import { Refusal } from './errors.ts';

const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an address that starts with http:// or https://' });
const count = z.coerce.number('must be a number').int('must be a whole number').positive('must be above 0');
const seconds = z.coerce.number('must be a number of seconds').positive('must be above 0');
const port = z.coerce.number('must be a port number').int().min(0).max(65_535, 'must be at most 65535');
const path = z.string().transform((given) => resolve(given));
const proxyAddress = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]);
const PROVIDERS = [
  'openai',
  'anthropic',
  'gemini',
  'azure',
  'deepseek',
  'qwen',
  'doubao',
  'openrouter',
  'embedded',
] as const;

/** Every setting, by the name of its environment variable. docs/configuration.md says what each means. */
const Config = z.object({
  PERDURE_HOME: z
    .string()
    .default(() => join(homedir(), '.perdure'))
    .pipe(path),
  PERDURE_HOST: z.string().default('127.0.0.1'),
  PERDURE_PORT: port.default(4700),
  PERDURE_PUBLIC_URL: httpUrl
    .refine(
      (url) => (URL.parse(url)?.pathname ?? '/') === '/',
      'must have no path: give Perdure a host name of its own',
    )
    .optional(),
  PERDURE_PREVIEW_URL: z
    .string()
    .toLowerCase()
    .regex(
      /^https?:\/\/\*(\.[a-z0-9-]+)+(:\d{1,5})?\/?$/,
      'must be an address with a wildcard, such as https://*.previews.example.net',
    )
    .refine((url) => URL.canParse(url), 'is not an address')
    .transform((url) => new URL(url).origin)
    .optional(),
  PERDURE_TRUSTED_PROXIES: z
    .string()
    .refine(
      (list) => list.split(',').every((entry) => proxyAddress.safeParse(entry.trim()).success),
      'must list addresses or ranges such as 10.0.0.0/8, separated by commas',
    )
    .default('127.0.0.1,::1'),
  PERDURE_REQUESTS_PER_SECOND: count.default(200),
  PERDURE_OPEN_REQUESTS: count.default(2000),
  PERDURE_OIDC_ISSUER: httpUrl.optional(),
  PERDURE_OIDC_CLIENT_ID: z.string().optional(),
  PERDURE_OIDC_CLIENT_SECRET: z.string().optional(),
  PERDURE_OIDC_NAME: z.string().optional(),
  PERDURE_ENCRYPTION_KEYS: z
    .string()
    .trim()
    .regex(/^[^\s,]{32,}(\s*,\s*[^\s,]{32,})*$/, 'must be keys of at least 32 characters, separated by commas')
    .optional(),

  DATABASE_URL: z.string().optional(),
  TEMPORAL_ADDRESS: z.string().optional(),
  TEMPORAL_NAMESPACE: z.string().default('default'),
  TEMPORAL_API_KEY: z.string().optional(),
  TEMPORAL_TLS: z.stringbool('must be true or false').optional(),
  TEMPORAL_TLS_SERVER_CA_CERT_PATH: path.optional(),
  TEMPORAL_TLS_SERVER_NAME: z.string().optional(),
  TEMPORAL_TLS_CLIENT_CERT_PATH: path.optional(),
  TEMPORAL_TLS_CLIENT_KEY_PATH: path.optional(),
  TEMPORAL_UI_URL: httpUrl.optional(),
  PERDURE_TEMPORAL_UI_UPSTREAM: httpUrl.optional(),
  S3_ENDPOINT: httpUrl.optional(),
  S3_ACCESS_KEY_ID: z.string().optional(),
  S3_SECRET_ACCESS_KEY: z.string().optional(),
  S3_BUCKET: z.string().default('perdure'),
  S3_REGION: z.string().default('us-east-1'),

  PERDURE_DRAIN_SECONDS: seconds.default(15),
  PERDURE_API_METRICS_PORT: port.optional(),
  PERDURE_WORKER_METRICS_PORT: port.optional(),
  PERDURE_METRICS_HOST: z.string().default('127.0.0.1'),
  OTEL_EXPORTER_OTLP_ENDPOINT: httpUrl.optional(),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: httpUrl.optional(),
  OTEL_SERVICE_NAME: z.string().default('perdure'),

  OPENAI_BASE_URL: httpUrl.optional(),
  OPENAI_API_KEY: z.string().optional(),
  ANTHROPIC_BASE_URL: httpUrl.optional(),
  ANTHROPIC_API_KEY: z.string().optional(),
  GEMINI_API_KEY: z.string().optional(),
  AZURE_OPENAI_ENDPOINT: httpUrl.optional(),
  AZURE_OPENAI_API_KEY: z.string().optional(),
  DEEPSEEK_API_KEY: z.string().optional(),
  DASHSCOPE_API_KEY: z.string().optional(),
  ARK_API_KEY: z.string().optional(),
  OPENROUTER_API_KEY: z.string().optional(),
  PERDURE_PROVIDER: z.enum(PROVIDERS, `must be one of ${PROVIDERS.join(', ')}`).optional(),
  PERDURE_MODEL: z.string().optional(),
  PERDURE_CONTEXT_TOKENS: count.optional(),
  PERDURE_MAX_OUTPUT_TOKENS: count.optional(),
  PERDURE_MODEL_ABILITIES: z
    .string()
    .transform((list) => list.split(',').map((ability) => ability.trim()))
    .refine(
      (list) => list.every((ability) => ['tools', 'images', 'reasoning'].includes(ability)),
      'must list some of tools, images and reasoning, with commas between',
    )
    .optional(),
  PERDURE_MODEL_SMALL: z.stringbool('must be true or false').optional(),
  PERDURE_MODEL_FIRST_TOKEN_SECONDS: seconds.default(900),
  PERDURE_MODEL_STALL_SECONDS: seconds.default(300),
  PERDURE_EMBEDDED_MODEL: z.string().optional(),
  PERDURE_EMBEDDED_CHAT_TEMPLATE: z.string().optional(),
  PERDURE_EMBEDDED_IDLE_SECONDS: count.default(600),
  LLAMA_ARG_THREADS: count.optional(),
  PERDURE_EMBEDDING_MODEL: z.string().optional(),
  PERDURE_EMBEDDING_URL: httpUrl.optional(),
  PERDURE_EMBEDDING_KEY: z.string().optional(),
  PERDURE_RECALL_WAIT_SECONDS: seconds.default(1),
  PERDURE_MEMORY_LEARNING: z.stringbool('must be true or false').default(true),
  /** Its default is in environments/on-need/speech.yml. */
  PERDURE_SPEECH_MODEL: z.string().optional(),
  HF_ENDPOINT: httpUrl.default('https://huggingface.co'),
  HF_TOKEN: z.string().optional(),

  PERDURE_OPERATOR_APPROVALS: z.stringbool('must be true or false').default(false),
  PERDURE_APPROVAL_REMINDER: Duration.default('4h'),
  SMTP_URL: z
    .url({ protocol: /^smtps?$/, error: 'must be an address that starts with smtp:// or smtps://' })
    .optional(),
  SMTP_FROM: z.string().default('Perdure <perdure@localhost>'),

  PERDURE_SANDBOX: z.enum(['auto', 'docker', 'bubblewrap'], 'must be auto, docker or bubblewrap').default('auto'),
  PERDURE_SANDBOX_IMAGE: z.string().default('debian:stable-slim'),
  PERDURE_SANDBOX_RUNTIME: z.string().optional(),
  DOCKER_HOST: z.string().optional(),
  DOCKER_CONTEXT: z.string().optional(),
  DOCKER_CONFIG: z.string().optional(),
  DOCKER_CERT_PATH: z.string().optional(),
  DOCKER_TLS_VERIFY: z.string().optional(),

  PERDURE_SKILLS_FOLDER: path.optional(),

  PERDURE_SANDBOXES_PER_HOST: count.default(32),
  PERDURE_SANDBOX_IDLE_SECONDS: seconds.default(900),
  PERDURE_LEASE_SECONDS: seconds.default(30),
  PERDURE_WORKER_HOST: z.string().optional(),
  PERDURE_WORKER_PORT: count.max(65_535, 'must be at most 65535').optional(),

  PERDURE_NETWORK_REACH: z.enum(['all', 'public', 'loopback'], 'must be all, public or loopback').default('all'),
  HTTPS_PROXY: z.string().optional(),
  HTTP_PROXY: z.string().optional(),
  NO_PROXY: z.string().optional(),
  https_proxy: z.string().optional(),
  http_proxy: z.string().optional(),
  no_proxy: z.string().optional(),
});
export type Config = z.infer<typeof Config>;

export function loadConfig(environment: NodeJS.ProcessEnv = process.env): Config {
  // `NAME=` in a .env or compose file means "not set".
  const given = Object.fromEntries(Object.entries(environment).filter(([, value]) => value !== ''));
  if (given.PERDURE_OIDC_ISSUER && !given.PERDURE_OIDC_CLIENT_ID) {
    throw new Refusal('invalid', 'PERDURE_OIDC_ISSUER is set, so PERDURE_OIDC_CLIENT_ID must be too.');
  }
  if (!given.TEMPORAL_TLS_CLIENT_CERT_PATH !== !given.TEMPORAL_TLS_CLIENT_KEY_PATH) {
    throw new Refusal(
      'invalid',
      'Set both of TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH, or neither.',
    );
  }
  const parsed = Config.safeParse(given);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => `${issue.path.join('.')} ${issue.message}.`);
  throw new Refusal('invalid', problems.join(' '));
}

/** A setting that `perdure up` supplies by itself, and that a process started alone must be given. */
export function required<Name extends keyof Config>(config: Pick<Config, Name>, name: Name): NonNullable<Config[Name]> {
  const value = config[name];
  if (value === undefined) {
    throw new Refusal('invalid', `${name} is not set. Set it, or use \`perdure up\` for the embedded services.`);
  }
  return value as NonNullable<Config[Name]>;
}
