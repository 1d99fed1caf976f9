import { KeyRound, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ApiKey, KeyScope } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { useMe, useMemberNames } from '../app/session.tsx';
import {
  Badge,
  Button,
  Checkbox,
  ConfirmButton,
  CopyDialog,
  Field,
  FormDialog,
  Input,
  ListRow,
  LoadedList,
  Section,
  Select,
  type ReadField,
} from '../ui/index.ts';
import { useStrings } from './key-strings.ts';

const SCOPES: KeyScope[] = ['read', 'run', 'full'];
const LIFETIMES = [7, 30, 90, 365];

export default function Keys(): ReactNode {
  const t = useStrings();
  const keys = useRead('keys.list');
  const [adding, setAdding] = useState(false);
  const [made, setMade] = useState<string>();
  const add = (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      {t.add}
    </Button>
  );
  return (
    <Section title={t.title} description={t.about} actions={add}>
      <LoadedList query={keys} icon={KeyRound} none={t.none}>
        {(key) => <KeyRow key={key.id} apiKey={key} asOf={keys.dataUpdatedAt} />}
      </LoadedList>
      {adding && <NewKey onMade={setMade} onClose={() => setAdding(false)} />}
      {made && !adding && (
        <CopyDialog title={t.made} description={t.onlyNow} value={made} onClose={() => setMade(undefined)}>
          <p className="text-xs text-faint">
            {t.usage}
            <code className="mt-1 block font-mono wrap-anywhere">PERDURE_URL={location.origin} PERDURE_TOKEN=…</code>
          </p>
        </CopyDialog>
      )}
    </Section>
  );
}

function KeyRow({ apiKey, asOf }: { apiKey: ApiKey; asOf: number }): ReactNode {
  const { id, name, hint, scope, memberId, expiresAt, lastUsedAt } = apiKey;
  const t = useStrings();
  const format = useFormat();
  const nameOf = useMemberNames();
  const mine = memberId === useMe().member.id;
  const expired = expiresAt !== null && Date.parse(expiresAt) < asOf;
  const facts = [
    `…${hint}`,
    !mine && nameOf(memberId),
    lastUsedAt ? t.used(format.relative(lastUsedAt)) : t.unused,
    !expired && (expiresAt ? t.expires(format.relative(expiresAt)) : t.permanent),
  ];
  return (
    <ListRow title={name} detail={facts.filter(Boolean).join(' · ')}>
      {expired ? <Badge tone="warning">{t.expired}</Badge> : <Badge>{t.scopes[scope]}</Badge>}
      <ConfirmButton
        size="sm"
        title={t.revokeName(name)}
        description={t.aboutRevoking}
        action={t.revoke}
        onConfirm={() => client.keys.revoke(id)}
        refresh={['keys']}
      />
    </ListRow>
  );
}

function NewKey({ onMade, onClose }: { onMade: (key: string) => void; onClose: () => void }): ReactNode {
  const t = useStrings();
  async function create(text: ReadField): Promise<void> {
    const expiresInDays = text('days') ? Number(text('days')) : null;
    const { key } = await client.keys.create({ name: text('name'), scope: text('scope') as KeyScope, expiresInDays });
    onMade(key);
  }
  return (
    <FormDialog title={t.add} action={t.create} onSubmit={create} refresh={['keys']} onClose={onClose}>
      <Field label={t.name}>
        <Input name="name" required maxLength={100} autoComplete="off" />
      </Field>
      <fieldset className="grid gap-2">
        <legend className="mb-1.5 font-medium">{t.scope}</legend>
        {SCOPES.map((scope) => (
          <Checkbox
            key={scope}
            type="radio"
            name="scope"
            value={scope}
            defaultChecked={scope === 'run'}
            label={t.scopes[scope]}
            hint={t.aboutScopes[scope]}
          />
        ))}
      </fieldset>
      <Field label={t.lifetime}>
        <Select name="days" defaultValue={90}>
          {LIFETIMES.map((days) => (
            <option key={days} value={days}>
              {t.days(days)}
            </option>
          ))}
          <option value="">{t.never}</option>
        </Select>
      </Field>
    </FormDialog>
  );
}
