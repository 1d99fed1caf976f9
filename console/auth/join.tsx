import { Link, useLocation } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import type { LinkInfo } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client, codeOf } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { enterWorkspace } from '../app/workspace.ts';
import { Button, buttonClass, PublicPage, Field, Form, Input, Loaded, Notice, type ReadField } from '../ui/index.ts';
import { EmailField, PasswordField, ProviderButton } from './fields.tsx';
import { useStrings } from './strings.ts';

/** Where every one-time link leads: the owner's first sign-in, an invitation, and a password reset. */
export default function JoinPage(): ReactNode {
  const t = useStrings();
  const token = useLocation().hash;
  const link = useRead('account.inspectLink', [token], { enabled: token !== '', staleTime: Infinity });
  if (!token || codeOf(link.error) === 'not_found') {
    return (
      <PublicPage title={t.deadLink} description={link.error?.message ?? t.incompleteLink}>
        <Link to="/" className={buttonClass()}>
          {t.signIn}
        </Link>
      </PublicPage>
    );
  }
  return <Loaded query={link}>{(data) => <Redeem key={token} token={token} link={data} />}</Loaded>;
}

function Redeem({ token, link }: { token: string; link: LinkInfo }): ReactNode {
  const t = useStrings();
  const { kind, signedInAs } = link;
  const invited = kind === 'invitation';
  const fits = invited && signedInAs && signedInAs === (link.email ?? signedInAs);
  const [account, setAccount] = useState<'new' | 'existing' | 'signed in'>(fits ? 'signed in' : 'new');
  const redeem = useAction(
    async (text: ReadField) => {
      const credentials = { email: text('email'), password: text('password') };
      if (account === 'new')
        return client.account.redeemLink({ token, name: text('name') || undefined, ...credentials });
      if (account === 'existing') await client.account.signIn(credentials);
      return client.account.redeemLink({ token });
    },
    { quiet: true, onSuccess: ({ workspaceId }) => enterWorkspace(workspaceId) },
  );
  const { action, ...heading } = {
    setup: { title: t.setupTitle, description: t.aboutSetup, action: t.setUp },
    reset: { title: t.resetTitle, action: t.reset },
    invitation: {
      title: t.joinTitle(link.workspaceName ?? ''),
      description: t.invitedBy(link.invitedBy ?? '', t.roles[link.role ?? 'member']),
      action: account === 'signed in' ? t.joinAs(signedInAs ?? '') : t.join,
    },
  }[kind];
  return (
    <PublicPage {...heading}>
      <Form onSubmit={redeem.mutate}>
        {account === 'new' && kind !== 'reset' && (
          <Field label={t.name}>
            <Input name="name" autoComplete="name" required maxLength={100} autoFocus />
          </Field>
        )}
        {account !== 'signed in' && (
          <>
            <EmailField fixed={link.email} />
            <PasswordField fresh={account === 'new'} label={kind === 'reset' ? t.newPassword : undefined} />
          </>
        )}
        {redeem.error && <Notice tone="danger">{redeem.error.message}</Notice>}
        <Button type="submit" variant="primary" busy={redeem.isPending || redeem.isSuccess}>
          {action}
        </Button>
        {invited && <ProviderButton invitation={token} />}
        {invited && (
          <Button variant="ghost" onClick={() => setAccount(account === 'new' ? 'existing' : 'new')}>
            {account === 'new' ? t.haveAccount : t.newAccount}
          </Button>
        )}
      </Form>
    </PublicPage>
  );
}
