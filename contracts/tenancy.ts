import { z } from 'zod';
import { Id, Timestamp } from './common.ts';

export const Role = z.enum(['owner', 'admin', 'member', 'viewer']);
export type Role = z.infer<typeof Role>;

export const OrganizationRole = z
  .enum(['admin', 'member'])
  .describe("An organization's admins add workspaces and choose its model provider.");
export type OrganizationRole = z.infer<typeof OrganizationRole>;

export const Name = z
  .string('The name must be text.')
  .trim()
  .min(1, 'The name is empty.')
  .max(100, 'The name is over 100 characters.')
  .regex(/^\P{Cc}*$/u, 'A name is one line of text.');
export const Email = z.string().trim().toLowerCase().max(254).pipe(z.email('That is not an email address.'));
export const Named = z.strictObject({ name: Name });

export const Member = z
  .object({
    id: Id,
    userId: Id,
    name: z.string(),
    email: z.string(),
    role: Role,
    canApprove: z.boolean(),
    canUseTerminal: z.boolean().describe('For the role `member`. Owners and admins always can, and viewers never.'),
    organizationRole: OrganizationRole,
    createdAt: Timestamp,
    removedAt: Timestamp.nullable(),
  })
  .meta({ id: 'Member' });
export type Member = z.infer<typeof Member>;

export const MembersQuery = z.object({ removed: z.stringbool().optional().describe('Also those who have left.') });

export const ChangeMember = z.strictObject({
  role: Role.optional(),
  canApprove: z.boolean().optional(),
  canUseTerminal: z.boolean().optional(),
  organizationRole: OrganizationRole.optional(),
});
export type ChangeMember = z.infer<typeof ChangeMember>;

export const Workspace = z
  .object({
    id: Id,
    name: z.string(),
    organizationId: Id,
    organizationName: z.string(),
    role: Role.describe('Yours.'),
    paused: z.boolean().describe('An operator has paused its runs.'),
  })
  .meta({ id: 'Workspace' });
export type Workspace = z.infer<typeof Workspace>;

export const Retention = z.strictObject({
  conversationDays: z
    .int('Give a whole number of days, or null.')
    .min(1)
    .max(36_500)
    .nullable()
    .describe('A conversation that has been idle for longer is deleted. Null keeps all.'),
});
export type Retention = z.infer<typeof Retention>;

export const DeleteWorkspace = z.object({ name: z.string().describe("The workspace's name, as a confirmation.") });

export const KeyScope = z
  .enum(['read', 'run', 'full'])
  .describe('`read` changes nothing. `run` works as a member, and never approves or administers.');
export type KeyScope = z.infer<typeof KeyScope>;

export const Me = z
  .object({
    user: z.object({ id: Id, name: z.string(), email: z.string() }),
    member: Member,
    workspace: Workspace,
    workspaces: z.array(Workspace).describe('With an API key, only its own.'),
    agentName: z.string(),
    operator: z.boolean().describe('Whether they run this installation.'),
    scope: KeyScope,
    signIn: z.object({ password: z.boolean(), oidc: z.boolean() }).describe('The ways that they have set up.'),
  })
  .meta({ id: 'Me' });
export type Me = z.infer<typeof Me>;

export const ApiKey = z
  .object({
    id: Id,
    memberId: Id,
    name: z.string(),
    scope: KeyScope,
    hint: z.string().describe('Its last characters.'),
    createdAt: Timestamp,
    expiresAt: Timestamp.nullable(),
    lastUsedAt: Timestamp.nullable(),
  })
  .meta({ id: 'ApiKey' });
export type ApiKey = z.infer<typeof ApiKey>;

export const CreateApiKey = z.strictObject({
  name: Name,
  scope: KeyScope.default('run'),
  expiresInDays: z.int().min(1).max(3650).nullable().default(90).describe('Null never expires.'),
});
export type CreateApiKey = z.infer<typeof CreateApiKey>;

export const CreatedApiKey = ApiKey.extend({ key: z.string().describe('Shown only this once.') });
export type CreatedApiKey = z.infer<typeof CreatedApiKey>;

export const Invitation = z
  .object({
    id: Id,
    email: z.string().nullable().describe('If set, only this address can accept.'),
    role: Role,
    canApprove: z.boolean(),
    invitedBy: Id,
    createdAt: Timestamp,
    expiresAt: Timestamp,
  })
  .meta({ id: 'Invitation' });
export type Invitation = z.infer<typeof Invitation>;

export const Invite = z.strictObject({
  email: Email.optional(),
  role: Role.default('member'),
  canApprove: z.boolean().default(false),
  expiresInDays: z.int().min(1).max(30).default(7),
});
export type Invite = z.infer<typeof Invite>;
export type InviteInput = z.input<typeof Invite>;

export const OneTimeLink = z.object({ url: z.string().describe('Shown only this once.'), expiresAt: Timestamp });
export type OneTimeLink = z.infer<typeof OneTimeLink>;

export const CreatedInvitation = Invitation.extend(OneTimeLink.shape);
export type CreatedInvitation = z.infer<typeof CreatedInvitation>;

export const AgentName = Name;
export const PersonaText = z.string('The persona must be text.').max(20_000, 'The persona is over 20,000 characters.');

export const Persona = z
  .object({
    version: z.number().describe('0 until it is first changed.'),
    name: z.string(),
    persona: z.string(),
    memberId: Id.nullable().describe('Who wrote this version.'),
    createdAt: Timestamp.nullable(),
  })
  .meta({ id: 'Persona' });
export type Persona = z.infer<typeof Persona>;

export const ChangePersona = z.strictObject({ name: AgentName.optional(), persona: PersonaText.optional() });
export type ChangePersona = z.infer<typeof ChangePersona>;
