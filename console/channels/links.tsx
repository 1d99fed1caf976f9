import { useEffect, type ReactNode } from 'react';
import type { Channel } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useMe } from '../app/session.tsx';
import { Button, CopyField, Dialog, Disclosure, List, ListRow, Notice, Switch, Time, toast } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export function OwnLink({ channel }: { channel: Channel }): ReactNode {
  const [t, me] = [useStrings(), useMe()];
  const { name } = channel;
  const link = channel.links.find(({ memberId }) => memberId === me.member.id);
  const code = useAction(() => client.channels.createLinkCode(name));
  const change = useAction((approvals: boolean) => client.channels.changeLink(name, { approvals }), {
    refresh: ['channels'],
  });
  const unlink = useAction(() => client.channels.unlink(name, me.member.id), { refresh: ['channels'] });
  const { reset } = code;
  const justLinked = Boolean(link && code.data);
  useEffect(() => {
    if (!justLinked) return;
    reset();
    toast(t.linked);
  }, [justLinked, reset, t]);

  return (
    <div className="grid grid-cols-1 gap-2 border-t pt-3">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <p className="min-w-0 wrap-anywhere text-soft">{link ? t.linkedAs(link.account) : t.notLinked}</p>
        {link ? (
          <Button size="sm" busy={unlink.isPending} onClick={() => unlink.mutate()}>
            {t.unlink}
          </Button>
        ) : (
          <Button size="sm" variant="primary" disabled={!channel.enabled} onClick={() => code.mutate()}>
            {t.link}
          </Button>
        )}
      </div>
      {link && <Switch label={t.approvals} checked={link.approvals} onCheckedChange={(on) => change.mutate(on)} />}
      {code.data && (
        <Dialog title={t.link} description={t.linkAbout(channel.botName ?? t.theBot)} onClose={reset}>
          <CopyField label={t.linkMessage} value={code.data.message} />
          <Notice tone="warning">{t.linkWarning}</Notice>
          <p className="text-faint">{t.linkWaiting}</p>
        </Dialog>
      )}
    </div>
  );
}

/** Only admins are given any. */
export function OtherLinks({ channel }: { channel: Channel }): ReactNode {
  const [t, me] = [useStrings(), useMe()];
  const unlink = useAction((memberId: string) => client.channels.unlink(channel.name, memberId), {
    refresh: ['channels'],
  });
  const others = channel.links.filter(({ memberId }) => memberId !== me.member.id);
  if (others.length === 0) return null;
  return (
    <Disclosure summary={t.others(others.length)}>
      <List>
        {others.map(({ memberId, memberName, account, createdAt }) => (
          <ListRow key={memberId} title={memberName} detail={account}>
            <Time at={createdAt} className="text-xs text-faint" />
            <Button size="sm" aria-label={t.unlinkMember(memberName)} onClick={() => unlink.mutate(memberId)}>
              {t.unlink}
            </Button>
          </ListRow>
        ))}
      </List>
    </Disclosure>
  );
}
