import { useState, type ReactNode } from 'react';
import type { Cloud, Credentials } from '../../client/index.ts';
import { Field, Input, Select, Textarea, type ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';

interface Props {
  cloud: Cloud['name'] | undefined;
  keyLabel: string;
  hint: string;
  required?: boolean;
}

export function CredentialFields({ cloud, keyLabel, hint, required }: Props): ReactNode {
  const t = useStrings();
  const [method, setMethod] = useState('apiKey');
  // Not `off`, which browsers ignore: they would fill in the console's own password.
  const secret = { type: 'password', autoComplete: 'new-password' };
  if (cloud === 'vertex') {
    return (
      <Field label={t.serviceAccount} hint={hint}>
        <Textarea name="serviceAccount" rows={3} required={required} autoComplete="off" spellCheck={false} />
      </Field>
    );
  }
  return (
    <>
      {cloud && (
        <Field label={t.signInWith}>
          <Select value={method} onChoose={setMethod} options={t.awsMethods} />
        </Field>
      )}
      {cloud && method === 'awsKeys' ? (
        <>
          <Field label={t.accessKeyId}>
            <Input name="accessKeyId" required={required} autoComplete="off" spellCheck={false} />
          </Field>
          <Field label={t.secretAccessKey} hint={hint}>
            <Input name="secretAccessKey" required={required} {...secret} />
          </Field>
          <Field label={t.sessionToken} hint={t.sessionTokenHint}>
            <Input name="sessionToken" {...secret} />
          </Field>
        </>
      ) : (
        <Field label={keyLabel} hint={hint}>
          <Input name="key" required={required} {...secret} />
        </Field>
      )}
    </>
  );
}

export function readCredentials(text: ReadField): Credentials {
  const [accessKeyId, secretAccessKey] = [text('accessKeyId'), text('secretAccessKey')];
  const sessionToken = text('sessionToken') || undefined;
  return {
    apiKey: text('key') || undefined,
    awsKeys: accessKeyId || secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
    serviceAccount: text('serviceAccount') || undefined,
  };
}
