import type { ReactNode } from 'react';
import type { StartOidc } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { Button, Field, Input } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export function EmailField({ fixed }: { fixed?: string | null }): ReactNode {
  const t = useStrings();
  return (
    <Field label={t.email}>
      <Input
        name="email"
        type="email"
        autoComplete="username"
        required
        defaultValue={fixed ?? ''}
        readOnly={Boolean(fixed)}
      />
    </Field>
  );
}

export function PasswordField({ fresh, label }: { fresh?: boolean; label?: string }): ReactNode {
  const t = useStrings();
  return (
    <Field label={label ?? t.password} hint={fresh && t.passwordHint}>
      <Input
        name="password"
        type="password"
        required
        minLength={fresh ? 10 : 1}
        autoComplete={fresh ? 'new-password' : 'current-password'}
      />
    </Field>
  );
}

/** Nothing, unless the server has an identity provider. */
export function ProviderButton(request: StartOidc): ReactNode {
  const t = useStrings();
  const provider = useRead('account.signInOptions').data?.oidc;
  const start = useAction(() => client.account.startOidc(request), { onSuccess: ({ url }) => location.assign(url) });
  if (!provider) return null;
  return (
    <Button busy={start.isPending} onClick={() => start.mutate()}>
      {t.continueWith(provider)}
    </Button>
  );
}
