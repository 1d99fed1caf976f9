import { Link, useParams } from '@tanstack/react-router';
import { MailCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useMe } from '../app/session.tsx';
import { defineStrings } from '../app/strings.ts';
import { Badge, Button, buttonClass, Empty, List, ListRow, Loaded, Page, Section } from '../ui/index.ts';

const useStrings = defineStrings({
  en: {
    title: 'Email',
    gets: 'Approvals and notices are sent to this address.',
    getsNothing: 'Approvals and notices are sent to this address only once you have confirmed it.',
    confirmed: 'Confirmed',
    send: 'Send a link',
    sent: 'A link is on its way',
    isConfirmed: (email: string) => `${email} is confirmed`,
    approvals: 'See what is waiting',
  },
  zh: {
    title: '邮件',
    gets: '审批和通知会发送到这个地址。',
    getsNothing: '确认这个地址后，才会向它发送审批和通知。',
    confirmed: '已确认',
    send: '发送确认链接',
    sent: '链接已发送',
    isConfirmed: (email: string) => `${email} 已确认`,
    approvals: '查看待处理的审批',
  },
});

/** Only where the server sends email. */
export function EmailSection(): ReactNode {
  const [t, { user }] = [useStrings(), useMe()];
  const { data } = useRead('account.email');
  const send = useAction(() => client.account.requestConfirmation(), { done: t.sent });
  if (!data?.canSend) return null;
  return (
    <Section title={t.title}>
      <List>
        <ListRow title={user.email} detail={data.confirmed ? t.gets : t.getsNothing}>
          {data.confirmed ? (
            <Badge tone="success">{t.confirmed}</Badge>
          ) : (
            <Button size="sm" busy={send.isPending} onClick={() => send.mutate()}>
              {t.send}
            </Button>
          )}
        </ListRow>
      </List>
    </Section>
  );
}

/** Where the link leads. */
export default function ConfirmEmail(): ReactNode {
  const [t, { user }] = [useStrings(), useMe()];
  const { token = '' } = useParams({ strict: false });
  const confirming = useRead('account.confirmEmail', [token]);
  const onward = (
    <Link to="/approvals" className={buttonClass()}>
      {t.approvals}
    </Link>
  );
  return (
    <Page title={t.title}>
      <Loaded query={confirming}>
        {() => (
          <Empty icon={MailCheck} title={t.isConfirmed(user.email)} action={onward}>
            {t.gets}
          </Empty>
        )}
      </Loaded>
    </Page>
  );
}
