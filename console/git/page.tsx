import { GitBranch, KeyRound, Plus, RefreshCw, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { GitAccount } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite } from '../app/session.tsx';
import { Badge, Button, Confirm, IconButton, ListRow, LoadedList, Section, Time } from '../ui/index.ts';
import { ConnectDialog } from './connect-dialog.tsx';
import { PRODUCTS, useStrings } from './strings.ts';

export default function GitPage(): ReactNode {
  const [t, canWrite] = [useStrings(), useCanWrite()];
  const accounts = useRead('git.list');
  const [connecting, setConnecting] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setConnecting(true)}>
      {t.connect}
    </Button>
  );
  return (
    <Section title={t.title} description={t.about} actions={canWrite && add}>
      <LoadedList query={accounts} icon={GitBranch} none={t.none} hint={t.noneAbout}>
        {(account) => <AccountRow key={account.id} account={account} />}
      </LoadedList>
      {connecting && <ConnectDialog onClose={() => setConnecting(false)} />}
    </Section>
  );
}

function AccountRow({ account }: { account: GitAccount }): ReactNode {
  const t = useStrings();
  const { id, kind, url, login, authorName, authorEmail, lastUsedAt } = account;
  const { host } = new URL(url);
  const [open, setOpen] = useState<'renew' | 'disconnect'>();
  const close = (): void => setOpen(undefined);
  const check = useAction(() => client.git.check(id), { done: t.works });
  const detail = (
    <>
      {login} · {authorName} &lt;{authorEmail}&gt; · {lastUsedAt ? `${t.lastUsed} ` : t.neverUsed}
      {lastUsedAt && <Time at={lastUsedAt} />}
    </>
  );
  return (
    <ListRow title={host} detail={detail}>
      <Badge>{PRODUCTS[kind]}</Badge>
      <IconButton
        icon={RefreshCw}
        size="sm"
        label={t.check(host)}
        disabled={check.isPending}
        onClick={() => check.mutate()}
      />
      <IconButton icon={KeyRound} size="sm" label={t.renew(host)} onClick={() => setOpen('renew')} />
      <IconButton icon={Trash2} size="sm" label={t.disconnectHost(host)} onClick={() => setOpen('disconnect')} />
      {open === 'renew' && <ConnectDialog account={account} onClose={close} />}
      {open === 'disconnect' && (
        <Confirm
          title={t.disconnectHost(host)}
          description={t.disconnectWarning}
          action={t.disconnect}
          onConfirm={() => client.git.disconnect(id)}
          refresh={['git', 'secrets']}
          onClose={close}
        />
      )}
    </ListRow>
  );
}
