import { KeyRound, Mail, ShieldCheck, UserMinus, UserPlus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Member } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useIsAdmin, useMe } from '../app/session.tsx';
import { Avatar, Badge, Button, Confirm, ListRow, LoadedList, Menu, MenuItem, Section, Time } from '../ui/index.ts';
import { InviteDialog, LinkDialog, RightsDialog, type ShownLink } from './dialogs.tsx';
import { useStrings } from './strings.ts';

export default function Members(): ReactNode {
  const t = useStrings();
  const admin = useIsAdmin();
  const members = useRead('members.list');
  const [inviting, setInviting] = useState(false);
  const [link, setLink] = useState<ShownLink>();
  const invite = admin && (
    <Button variant="primary" icon={UserPlus} onClick={() => setInviting(true)}>
      {t.invite}
    </Button>
  );
  return (
    <>
      <Section title={t.members} description={t.aboutMembers} actions={invite}>
        <LoadedList query={members}>
          {(member) => <MemberRow key={member.id} member={member} onLink={setLink} />}
        </LoadedList>
      </Section>
      {admin && <Invitations />}
      {inviting && <InviteDialog onLink={setLink} onClose={() => setInviting(false)} />}
      {link && !inviting && <LinkDialog link={link} onClose={() => setLink(undefined)} />}
    </>
  );
}

function MemberRow({ member, onLink }: { member: Member; onLink: (link: ShownLink) => void }): ReactNode {
  const t = useStrings();
  const me = useMe().member;
  const [open, setOpen] = useState<'rights' | 'reset' | 'remove'>();
  const close = (): void => setOpen(undefined);
  const isMe = member.id === me.id;
  const manages = me.role === 'owner' || (me.role === 'admin' && member.role !== 'owner');
  const title = (
    <>
      {member.name} {isMe && <span className="font-normal text-faint">· {t.you}</span>}
    </>
  );
  return (
    <ListRow leading={<Avatar name={member.name} />} title={title} detail={member.email}>
      {member.role === 'member' && member.canUseTerminal && <Badge>{t.terminal}</Badge>}
      <Rights role={member.role} canApprove={member.canApprove} />
      {manages && (
        <Menu label={t.actionsFor(member.name)}>
          <MenuItem icon={ShieldCheck} onSelect={() => setOpen('rights')}>
            {t.changeRights}
          </MenuItem>
          <MenuItem icon={KeyRound} onSelect={() => setOpen('reset')}>
            {t.resetPassword}
          </MenuItem>
          <MenuItem icon={UserMinus} danger disabled={isMe} onSelect={() => setOpen('remove')}>
            {t.remove}
          </MenuItem>
        </Menu>
      )}
      {open === 'rights' && <RightsDialog member={member} onClose={close} />}
      {open === 'reset' && (
        <Confirm
          danger={false}
          title={t.resetFor(member.name)}
          description={t.aboutReset}
          action={t.makeLink}
          onConfirm={async () => onLink({ ...(await client.members.resetLink(member.id)), title: t.resetLink })}
          onClose={close}
        />
      )}
      {open === 'remove' && (
        <Confirm
          title={t.removeName(member.name)}
          description={t.aboutRemoval}
          action={t.remove}
          onConfirm={() => client.members.remove(member.id)}
          refresh={['members', 'invitations']}
          onClose={close}
        />
      )}
    </ListRow>
  );
}

function Invitations(): ReactNode {
  const t = useStrings();
  const invitations = useRead('invitations.list');
  const withdraw = useAction((id: string) => client.invitations.revoke(id), { refresh: ['invitations'] });
  return (
    <Section title={t.invitations}>
      <LoadedList query={invitations} empty={<p className="text-faint">{t.noInvitations}</p>}>
        {({ id, email, role, canApprove, expiresAt }) => (
          <ListRow
            key={id}
            leading={<Mail className="mx-1 text-faint" />}
            title={email ?? t.anyone}
            detail={
              <>
                {t.expires} <Time at={expiresAt} />
              </>
            }
          >
            <Rights role={role} canApprove={canApprove} />
            <Button size="sm" onClick={() => withdraw.mutate(id)}>
              {t.withdraw}
            </Button>
          </ListRow>
        )}
      </LoadedList>
    </Section>
  );
}

function Rights({ role, canApprove }: Pick<Member, 'role' | 'canApprove'>): ReactNode {
  const t = useStrings();
  return (
    <>
      {canApprove && <Badge tone="accent">{t.approver}</Badge>}
      <Badge>{t.roles[role]}</Badge>
    </>
  );
}
