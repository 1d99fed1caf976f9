import { useState, type ReactNode } from 'react';
import type { GitAccount, GitHostKind } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { Field, FormDialog, Input, LITERAL, Select, type ReadField } from '../ui/index.ts';
import { PRODUCTS, useStrings } from './strings.ts';

const USUAL_HOSTS: Record<GitHostKind, string> = { github: 'github.com', gitlab: 'gitlab.com', gitea: 'codeberg.org' };

/** With an account, it replaces that one's token. */
export function ConnectDialog({ account, onClose }: { account?: GitAccount; onClose: () => void }): ReactNode {
  const t = useStrings();
  const [kind, setKind] = useState(account?.kind ?? 'github');
  const [typedUrl, setUrl] = useState(account?.url);
  const url = typedUrl ?? USUAL_HOSTS[kind];
  const connect = (text: ReadField): Promise<unknown> =>
    client.git.connect({
      kind,
      url,
      token: text('token'),
      authorName: text('authorName').trim() || undefined,
      authorEmail: text('authorEmail').trim() || undefined,
    });
  return (
    <FormDialog
      title={account ? t.renew(new URL(account.url).host) : t.connect}
      action={t.submit}
      onSubmit={connect}
      refresh={['git', 'secrets']}
      onClose={onClose}
    >
      {!account && (
        <>
          <Field label={t.kind}>
            <Select value={kind} onChoose={setKind} options={PRODUCTS} />
          </Field>
          <Field label={t.address} hint={t.addressHint}>
            <Input required value={url} onChange={({ target }) => setUrl(target.value)} {...LITERAL} />
          </Field>
        </>
      )}
      <Field label={t.token} hint={t.rights[kind]}>
        <Input name="token" type="password" required autoComplete="new-password" />
      </Field>
      <Field label={t.authorName}>
        <Input name="authorName" placeholder={account?.authorName ?? t.fromAccount} />
      </Field>
      <Field label={t.authorEmail}>
        <Input name="authorEmail" type="email" placeholder={account?.authorEmail ?? t.fromAccount} />
      </Field>
    </FormDialog>
  );
}
