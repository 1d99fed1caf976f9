import { useState, type ReactNode } from 'react';
import type { ChangeMember, Member, OneTimeLink, Role } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { useFormat } from '../app/format.ts';
import { useIsOrganizationAdmin, useMe } from '../app/session.tsx';
import {
  Checkbox,
  CopyDialog,
  EditDialog,
  Field,
  FormDialog,
  Input,
  Notice,
  Select,
  type ReadField,
} from '../ui/index.ts';
import { useStrings } from './strings.ts';

const ROLES: Role[] = ['viewer', 'member', 'admin', 'owner'];
const LOOPBACK = /^(127\.|localhost$|\[::1])/;

export interface ShownLink extends OneTimeLink {
  title: string;
}

export function LinkDialog({ link, onClose }: { link: ShownLink; onClose: () => void }): ReactNode {
  const t = useStrings();
  const about = t.aboutLink(useFormat().dateTime(link.expiresAt));
  return (
    <CopyDialog title={link.title} description={about} value={link.url} onClose={onClose}>
      {LOOPBACK.test(new URL(link.url).hostname) && <Notice tone="warning">{t.onlyHere}</Notice>}
    </CopyDialog>
  );
}

export function InviteDialog(props: { onLink: (link: ShownLink) => void; onClose: () => void }): ReactNode {
  const t = useStrings();
  async function invite(text: ReadField): Promise<void> {
    const link = await client.invitations.create({ email: text('email') || undefined, ...rightsIn(text) });
    props.onLink({ ...link, title: t.invitationLink });
  }
  return (
    <FormDialog
      title={t.inviteTitle}
      action={t.makeLink}
      onClose={props.onClose}
      onSubmit={invite}
      refresh={['invitations']}
    >
      <Field label={t.email} hint={t.aboutEmail}>
        <Input name="email" type="email" autoComplete="off" />
      </Field>
      <RightsFields role="member" canApprove={false} />
    </FormDialog>
  );
}

export function RightsDialog({ member, onClose }: { member: Member; onClose: () => void }): ReactNode {
  const t = useStrings();
  const rulesOrganization = useIsOrganizationAdmin();
  const { role, canApprove, canUseTerminal, organizationRole } = member;
  const read = (text: ReadField): ChangeMember => ({
    ...rightsIn(text),
    canUseTerminal: text('canUseTerminal') !== '',
    ...(rulesOrganization && { organizationRole: text('organizationAdmin') ? 'admin' : 'member' }),
  });
  return (
    <EditDialog
      title={t.rightsOf(member.name)}
      onClose={onClose}
      saved={{ role, canApprove, canUseTerminal, ...(rulesOrganization && { organizationRole }) }}
      read={read}
      send={(body) => client.members.change(member.id, body)}
    >
      <RightsFields role={role} canApprove={canApprove} />
      <Checkbox name="canUseTerminal" label={t.canUseTerminal} hint={t.aboutTerminal} defaultChecked={canUseTerminal} />
      {rulesOrganization && (
        <Checkbox
          name="organizationAdmin"
          label={t.organizationAdmin}
          hint={t.aboutOrganizationAdmin}
          defaultChecked={organizationRole === 'admin'}
        />
      )}
    </EditDialog>
  );
}

function RightsFields(initial: Pick<Member, 'role' | 'canApprove'>): ReactNode {
  const t = useStrings();
  const isOwner = useMe().member.role === 'owner';
  const [role, setRole] = useState(initial.role);
  return (
    <>
      <Field label={t.role} hint={t.aboutRoles[role]}>
        <Select
          name="role"
          value={role}
          onChoose={setRole}
          options={t.roles}
          values={ROLES.filter((each) => isOwner || each !== 'owner')}
        />
      </Field>
      <Checkbox name="canApprove" label={t.canApprove} hint={t.aboutApproving} defaultChecked={initial.canApprove} />
    </>
  );
}

function rightsIn(text: ReadField): Pick<Member, 'role' | 'canApprove'> {
  return { role: text('role') as Role, canApprove: text('canApprove') !== '' };
}
