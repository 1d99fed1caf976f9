import { z } from 'zod';
import { Id, refuseRepeatedNames, Timestamp } from './common.ts';
import { HostPatternText } from './host-patterns.ts';

export const SecretScope = z
  .enum(['organization', 'workspace', 'member'], 'The scope must be organization, workspace or member.')
  .describe("Of two with one name, the narrower is used. A member's enter only their own sandbox.");
export type SecretScope = z.infer<typeof SecretScope>;

const SANDBOX_VARIABLES =
  /^(PATH|HOME|USER|SHELL|LANG|TERM|IFS|BASH_ENV|LD_\w+|(HTTPS?|NO|ALL)_PROXY|PERDURE_SECRETS)$/i;
const FRAMING_HEADERS = /^(host|connection|upgrade|expect|te|range|content-length|transfer-encoding|proxy-.*)$/;

export const SecretName = z
  .string('The name must be text.')
  .regex(/^[A-Za-z_]\w{0,127}$/, 'A secret is named like a variable, with letters, digits and _.')
  .refine((name) => !SANDBOX_VARIABLES.test(name), 'The sandbox needs that variable itself. Choose another name.');

export const SecretValue = z
  .string('The value must be text.')
  .trim()
  .min(8, 'A value under 8 characters cannot be told from ordinary text, so it could not be redacted.')
  .max(8192, 'The value is over 8,192 characters, more than a header can carry.')
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'The value goes into an HTTP header, so it must be one line of text.');

const HeaderName = z
  .string('A header is named by text.')
  .trim()
  .toLowerCase()
  .regex(/^[\w-]{1,100}$/, "Give only the header's name, such as x-api-key.")
  .refine((name) => !FRAMING_HEADERS.test(name), 'That header cannot carry a secret.');

export const SetSecret = z.strictObject({
  value: SecretValue.optional().describe('Needed for a new secret, and to let an old one go anywhere new.'),
  hosts: z.array(HostPatternText, 'List the hosts that may receive it.').min(1, 'Name at least one host.').max(100),
  headers: z.array(HeaderName).min(1, 'Name at least one header.').max(20).default(['authorization']),
  allowHttp: z.boolean().default(false).describe('Also send it unencrypted.'),
});
export type SetSecret = z.infer<typeof SetSecret>;
export type SetSecretInput = z.input<typeof SetSecret>;

export const SecretParams = z.object({ scope: SecretScope, name: SecretName });

export const Secret = z
  .object({
    id: Id,
    scope: SecretScope,
    name: z.string(),
    hosts: z.array(z.string()),
    headers: z.array(z.string()),
    allowHttp: z.boolean(),
    updatedAt: Timestamp,
    lastUsedAt: Timestamp.nullable().describe('To the minute.'),
  })
  .meta({ id: 'Secret' });
export type Secret = z.infer<typeof Secret>;

/** The workspace file's list. `perdure apply` turns each `fromEnv` into a `value`. */
export const SecretList = z
  .array(
    SetSecret.extend({
      name: SecretName,
      fromEnv: z.never('Only `perdure apply` reads fromEnv. Send the value instead.').optional(),
    }),
    'It must be a list of secrets.',
  )
  .superRefine(refuseRepeatedNames);
export type SecretList = z.infer<typeof SecretList>;

export const RedactionLevel = z.enum(['organization', 'workspace']);
export type RedactionLevel = z.infer<typeof RedactionLevel>;

export const RedactionPatterns = z
  .array(z.string('A pattern must be text.').min(1).max(500), 'It must be a list of regular expressions.')
  .max(50)
  .describe('Regular expressions in RE2 syntax, matched within each line of tool output.');

export const Redaction = z.object({ organization: RedactionPatterns, workspace: RedactionPatterns });
export type Redaction = z.infer<typeof Redaction>;

export const Reencryption = z.object({
  reencrypted: z.number(),
  problems: z.array(z.string()).describe('Why each value that no key opens was left as it is.'),
});
export type Reencryption = z.infer<typeof Reencryption>;
