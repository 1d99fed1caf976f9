import type { ReactNode } from 'react';
import type { Secret, SecretScope, SetSecretInput } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { wordsOf } from '../app/lines.ts';
import { Checkbox, EditDialog, Field, Input, LITERAL, Select, type ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';

interface SecretDialogProps {
  /** Without one, it adds. */
  secret?: Secret;
  existing: Secret[];
  scopes: SecretScope[];
  onClose: () => void;
}

export function SecretDialog({ secret, existing, scopes, onClose }: SecretDialogProps): ReactNode {
  const t = useStrings();
  function read(text: ReadField): SetSecretInput & Pick<Secret, 'scope' | 'name'> {
    const { scope, name } = secret ?? { scope: text('scope') as SecretScope, name: text('name').trim() };
    if (!secret && existing.some((other) => other.scope === scope && other.name === name)) throw new Error(t.taken);
    const [hosts, headers] = [wordsOf(text('hosts')), wordsOf(text('headers'))];
    return { scope, name, value: text('value') || undefined, hosts, headers, allowHttp: text('allowHttp') !== '' };
  }
  return (
    <EditDialog
      title={secret ? t.edit(secret.name) : t.add}
      saved={secret && { hosts: secret.hosts, headers: secret.headers, allowHttp: secret.allowHttp }}
      read={read}
      send={({ scope, name, ...body }) => client.secrets.set(scope, name, body)}
      onClose={onClose}
    >
      {!secret && (
        <>
          <Field label={t.name} hint={t.nameHint}>
            <Input name="name" required placeholder="GITHUB_TOKEN" {...LITERAL} />
          </Field>
          <Field label={t.scope} hint={t.personalHint}>
            <Select name="scope" options={t.scopes} values={scopes} />
          </Field>
        </>
      )}
      <Field label={t.value} hint={secret ? t.keepHint : t.valueHint}>
        {/* `off` would not keep a browser from filling in the person's own password. */}
        <Input name="value" type="password" required={!secret} autoComplete="new-password" />
      </Field>
      <Field label={t.hosts} hint={t.hostsHint}>
        <Input
          name="hosts"
          required
          defaultValue={secret?.hosts.join(', ')}
          placeholder="github.com, api.github.com"
          {...LITERAL}
        />
      </Field>
      <Field label={t.headers}>
        <Input name="headers" required defaultValue={secret?.headers.join(', ') ?? 'authorization'} {...LITERAL} />
      </Field>
      <Checkbox name="allowHttp" label={t.allowHttp} hint={t.allowHttpHint} defaultChecked={secret?.allowHttp} />
    </EditDialog>
  );
}
