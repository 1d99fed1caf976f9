import { z } from 'zod';
import { refuseRepeatedNames, Timestamp } from './common.ts';

export const MAX_CONNECTOR_NAME = 24;

export const ConnectorName = z
  .string('A connector needs a name.')
  .max(MAX_CONNECTOR_NAME, `The name starts each tool's name, so it has at most ${MAX_CONNECTOR_NAME} characters.`)
  .regex(/^[a-z][a-z0-9]*([-_][a-z0-9]+)*$/, 'Name it with lower-case letters and digits, joined by a single - or _.');

export const AccountScope = z
  .enum(['organization', 'workspace', 'member'], 'It must be organization, workspace or member.')
  .describe("Whose account is used. With `member`, each run uses that of the member who asked, and nobody else's.");
export type AccountScope = z.infer<typeof AccountScope>;

const ServerUrl = z
  .url({ protocol: /^https?$/, error: 'Give the address of the server, such as https://mcp.example.com/mcp.' })
  .max(2000)
  .refine((url) => !URL.parse(url)?.username && !URL.parse(url)?.password, 'Give a password as a header instead.');

const OWN_HEADERS = /^(host|connection|upgrade|accept|content-(length|type)|transfer-encoding|mcp-.*|proxy-.*)$/i;

export const HeaderName = z
  .string()
  .regex(/^[\w-]{1,100}$/, "Give only the header's name, such as x-api-key.")
  .refine((name) => !OWN_HEADERS.test(name), 'Perdure sets that header itself.');

export const GrantHeaders = z
  .record(
    HeaderName,
    z
      .string("A header's value must be text.")
      .trim()
      .max(8192)
      .regex(/^[\x20-\x7e]+$/, "A header's value is one line of ASCII text.")
      .refine((value) => !value.includes('${'), 'Only the CLI fills in a ${VARIABLE}. Give the value itself.'),
  )
  .refine((headers) => Object.keys(headers).length > 0, 'Give at least one header.')
  .refine((headers) => Object.keys(headers).length <= 20, 'Give at most 20 headers.')
  .describe('A bare token in `authorization` is sent as `Bearer TOKEN`.');

const OAuthSettings = z.strictObject({
  clientId: z.string().min(1).max(500).optional().describe('For a server that does not register clients by itself.'),
  clientMetadataUrl: z
    .url({ protocol: /^https$/ })
    .max(2000)
    .optional()
    .describe("A client's public description, for servers that take its address as the client's id."),
  scope: z.string().max(2000).optional().describe('By default, what the server asks for.'),
});

const Argument = z
  .string('It must be text. Put a number in quotes.')
  .max(20_000)
  .regex(/^[^\0]*$/);

export const ConnectorSettings = z.strictObject({
  description: z.string().trim().max(300).optional().describe('Tells the model what it is good for.'),
  url: ServerUrl.optional(),
  transport: z.enum(['http', 'sse']).optional().describe('By default Streamable HTTP, and SSE if that is refused.'),
  auth: z
    .enum(['oauth', 'headers'])
    .optional()
    .describe('Requires a grant of this kind. Without it, a grant is asked for once the server demands one.'),
  headerNames: z.array(HeaderName).max(20).optional().describe('Those that people are asked for when they connect.'),
  oauth: OAuthSettings.optional(),
  command: Argument.min(1).optional().describe("A stdio server, which runs in the conversation's sandbox."),
  args: z.array(Argument).max(200).optional(),
  env: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/), Argument)
    .optional()
    .describe('Stored as it is. `${NAME}` stands for the secret of that name.'),
  timeoutSeconds: z.int().min(1).max(86_400).optional().describe('How long a call may be silent. 600 by default.'),
});
export type ConnectorSettings = z.infer<typeof ConnectorSettings>;

export const InstallConnector = ConnectorSettings.extend({
  template: z.string().max(100).optional().describe('Start from this entry of the catalog.'),
  clientSecret: z.string().min(1).max(2000).optional().describe('That of `oauth.clientId`. Left out, it is kept.'),
});
export type InstallConnector = z.infer<typeof InstallConnector>;

export const EnableConnector = z.strictObject({ credentials: AccountScope.default('member') });
export const SetGrant = z.strictObject({ headers: GrantHeaders });
export const ConnectorParams = z.object({ name: ConnectorName });
export const GrantParams = ConnectorParams.extend({ scope: AccountScope });

export const Connector = z
  .object({
    name: z.string(),
    description: z.string(),
    kind: z.enum(['remote', 'stdio']),
    server: z.string().describe('Its host, or its program.'),
    auth: z.enum(['oauth', 'headers']).nullable(),
    headerNames: z.array(z.string()),
    settings: ConnectorSettings.nullable().describe('Only for admins.'),
    credentials: AccountScope.nullable().describe('Null unless this workspace has enabled it.'),
    grants: z
      .array(z.object({ scope: AccountScope, kind: z.enum(['oauth', 'headers']), createdAt: Timestamp }))
      .describe("The organization's, this workspace's and your own."),
    status: z.enum(['disabled', 'untested', 'ready', 'needs_grant', 'failing']).describe('For you, when last tried.'),
    problem: z.string().nullable(),
    toolCount: z.number().nullable(),
  })
  .meta({ id: 'Connector' });
export type Connector = z.infer<typeof Connector>;

export const ConnectorTemplate = z
  .object({ name: z.string(), title: z.string(), documentation: z.string(), settings: ConnectorSettings })
  .meta({ id: 'ConnectorTemplate' });
export type ConnectorTemplate = z.infer<typeof ConnectorTemplate>;

export const ConnectorTest = z
  .object({
    status: z.enum(['ready', 'needs_grant', 'failing']),
    problem: z.string().nullable().describe('The cause and the way out.'),
    server: z.string().nullable().describe('Its own name and version, and that of the protocol.'),
    tools: z.array(z.object({ name: z.string(), description: z.string(), readOnly: z.boolean() })),
    setAside: z.array(z.object({ name: z.string(), reason: z.string() })),
  })
  .meta({ id: 'ConnectorTest' });
export type ConnectorTest = z.infer<typeof ConnectorTest>;

export const ImportConnectors = z.strictObject({
  text: z.string().max(200_000).describe('A JSON block with `mcpServers`, as other MCP clients keep it.'),
});

export const ImportedConnector = z.object({
  source: z.string().describe('Its key in the block.'),
  name: z.string().nullable().describe('Null if it was not imported.'),
  notes: z.array(z.string()),
});
export type ImportedConnector = z.infer<typeof ImportedConnector>;

export const Authorization = z.object({ url: z.string().describe('Open it in a browser, within 15 minutes.') });
export type Authorization = z.infer<typeof Authorization>;

export const FinishAuthorization = z.strictObject({
  url: z.url('Give the whole address that the browser was sent back to.').max(20_000),
});

export const ConnectorList = z
  .array(
    InstallConnector.extend({
      name: ConnectorName,
      credentials: AccountScope.optional(),
      headers: GrantHeaders.optional(),
    }),
    'It must be a list of connectors.',
  )
  .superRefine(refuseRepeatedNames);
export type ConnectorList = z.infer<typeof ConnectorList>;
