import { useState, type ReactNode } from 'react';
import type { AccountScope, Connector } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { Field, FormDialog, Input, LITERAL, Select, type ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';

interface ConnectProps {
  connector: Connector;
  scope: AccountScope;
  onClose: () => void;
}

export function ConnectDialog({
  connector: { name, server, auth, headerNames },
  scope,
  onClose,
}: ConnectProps): ReactNode {
  const t = useStrings();
  const [method, setMethod] = useState<string>(auth ?? 'oauth');
  const [header, setHeader] = useState('authorization');
  const asked = headerNames.length > 0 ? headerNames : [header.trim()];
  async function connect(text: ReadField): Promise<void> {
    if (method === 'oauth') return location.assign((await client.connectors.authorize(name, scope)).url);
    await client.connectors.grant(
      name,
      scope,
      Object.fromEntries(asked.map((one, index) => [one, text(`value-${index}`)])),
    );
  }
  return (
    <FormDialog
      title={t.connectNamed(name)}
      description={t.connectAbout[scope]}
      action={method === 'oauth' ? t.signIn : t.connect}
      onSubmit={connect}
      refresh={['connectors']}
      onClose={onClose}
    >
      <Field label={t.method} hint={t.goesTo(server)}>
        <Select value={method} onChoose={setMethod} options={t.methods} />
      </Field>
      {method === 'headers' && headerNames.length === 0 && (
        <Field label={t.header}>
          <Input required value={header} onChange={(event) => setHeader(event.target.value)} {...LITERAL} />
        </Field>
      )}
      {method === 'headers' &&
        asked.map((one, index) => (
          <Field key={`value-${index}`} label={t.valueOf(one)} hint={t.valueHint}>
            <Input name={`value-${index}`} type="password" required autoComplete="new-password" />
          </Field>
        ))}
    </FormDialog>
  );
}
