import { useState, type ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { Button, PublicPage, Form, Notice, type ReadField } from '../ui/index.ts';
import { EmailField, PasswordField, ProviderButton } from './fields.tsx';
import { useStrings } from './strings.ts';

/** Only a page of this console, so that a link cannot send someone elsewhere once they have signed in. */
const OWN_PAGE = /^(\/[\w-]+)+$/;

export default function SignInPage(): ReactNode {
  const t = useStrings();
  const options = useRead('account.signInOptions');
  const [query] = useState(new URLSearchParams(location.search));
  const next = OWN_PAGE.exec(query.get('next') ?? '')?.[0] ?? '/';
  const refusal = query.get('error');
  const signIn = useAction(
    (text: ReadField) => client.account.signIn({ email: text('email'), password: text('password') }),
    { quiet: true, onSuccess: () => location.replace(next) },
  );
  const problem = signIn.error?.message ?? (refusal && (t.refusals[refusal] ?? t.refused));
  return (
    <PublicPage title={t.signInTitle}>
      {options.data?.awaitsOwner && (
        <Notice tone="accent">
          {t.awaitsOwner} <code className="mt-1 block font-mono text-xs">perdure sign-in-link</code>
        </Notice>
      )}
      <Form onSubmit={signIn.mutate}>
        <EmailField />
        <PasswordField />
        {problem && <Notice tone="danger">{problem}</Notice>}
        <Button type="submit" variant="primary" busy={signIn.isPending || signIn.isSuccess}>
          {t.signIn}
        </Button>
        <ProviderButton next={next} />
      </Form>
      <p className="text-xs text-faint">{t.forgot}</p>
    </PublicPage>
  );
}
