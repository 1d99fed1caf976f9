import { GitBranch, KeyRound, Plus, RefreshCw } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { GitAccount } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite } from '../app/session.tsx';
import { Badge, DeleteButton, DialogButton, IconButton, ListRow, LoadedList, Section, Time } from '../ui/index.ts';
import { ConnectDialog } from './connect-dialog.tsx';
import { PRODUCTS, useStrings } from './strings.ts';

export default function GitPage(): ReactNode {
  const [t, canWrite] = [useStrings(), useCanWrite()];
  const accounts = useRead('git.list');
  const add = <DialogButton icon={Plus} label={t.connect} dialog={(close) => <ConnectDialog onClose={close} />} />;
  return (
    <Section title={t.title} description={t.about} actions={canWrite && add}>
      <LoadedList query={accounts} icon={GitBranch} none={t.none} hint={t.noneAbout}>
        {(account) => <AccountRow key={account.id} account={account} />}
      </LoadedList>
    </Section>
  );
}

function AccountRow({ account }: { account: GitAccount }): ReactNode {
  const t = useStrings();
  const { id, kind, url, login, authorName, authorEmail, lastUsedAt } = account;
  const { host } = new URL(url);
  const [renewing, setRenewing] = useState(false);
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
      <IconButton icon={KeyRound} size="sm" label={t.renew(host)} onClick={() => setRenewing(true)} />
      <DeleteButton
        title={t.disconnectHost(host)}
        description={t.disconnectWarning}
        action={t.disconnect}
        onConfirm={() => client.git.disconnect(id)}
        refresh={['git', 'secrets']}
      />
      {renewing && <ConnectDialog account={account} onClose={() => setRenewing(false)} />}
    </ListRow>
  );
}
