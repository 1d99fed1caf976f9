import { useState, type ReactNode } from 'react';
import type { SearchProvider, SetWebSearch, WebSearchSettings } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useSave, type Send } from '../app/save.ts';
import {
  Button,
  Field,
  Form,
  Input,
  Loaded,
  Notice,
  Section,
  Select,
  SettingForm,
  type ReadField,
} from '../ui/index.ts';
import { WebLinks } from './links.tsx';
import { useStrings } from './strings.ts';

const NAMES: Record<SearchProvider, string> = { tavily: 'Tavily', brave: 'Brave Search', searxng: 'SearXNG' };

export default function WebSearchPage(): ReactNode {
  const t = useStrings();
  const settings = useRead('webSearch.get');
  return (
    <>
      <Section title={t.title} description={t.about}>
        <Loaded query={settings}>{(saved) => <ProviderForm saved={saved} />}</Loaded>
      </Section>
      <Section title={t.trial} description={t.trialAbout}>
        <Trial />
      </Section>
    </>
  );
}

function ProviderForm({ saved: { provider, url, hasKey } }: { saved: WebSearchSettings }): ReactNode {
  const t = useStrings();
  const saved = { provider, url: url ?? undefined };
  const save = useSave<SetWebSearch>(client.webSearch.set, { done: t.saved });
  const read = (text: ReadField): SetWebSearch & { keyFor: string } => ({
    provider: text('provider') as SearchProvider,
    url: text('url') || undefined,
    key: text('key') || undefined,
    keyFor: text('provider'),
  });
  // A merge may bring someone else's provider, which must not be sent this one's key.
  const send: Send<ReturnType<typeof read>> = ({ keyFor, key, ...body }) =>
    client.webSearch.set({ ...body, key: body.provider === keyFor ? key : undefined });
  const removeKey = hasKey && provider === 'tavily' && (
    <Button onClick={() => save.mutate({ seen: saved, mine: { provider, key: null } })}>{t.removeKey}</Button>
  );
  return (
    <SettingForm label={t.title} saved={saved} read={read} send={send} editable actions={removeKey}>
      {(shown) => <ProviderFields saved={shown} hasKey={hasKey} />}
    </SettingForm>
  );
}

function ProviderFields({ saved, hasKey }: { saved: SetWebSearch; hasKey: boolean }): ReactNode {
  const t = useStrings();
  const [provider, setProvider] = useState(saved.provider);
  const keeps = hasKey && provider === saved.provider;
  return (
    <div className="grid max-w-md gap-4">
      <Field label={t.provider} hint={t.hints[provider]}>
        <Select name="provider" value={provider} onChoose={setProvider} options={NAMES} />
      </Field>
      {provider === 'searxng' ? (
        <Field key={provider} label={t.address} hint={t.addressHint}>
          <Input name="url" type="url" required defaultValue={saved.url} placeholder="https://search.example.com" />
        </Field>
      ) : (
        <Field key={provider} label={t.key} hint={keeps ? t.keyKept : t.keyHint}>
          <Input name="key" type="password" autoComplete="new-password" required={provider === 'brave' && !keeps} />
        </Field>
      )}
    </div>
  );
}

function Trial(): ReactNode {
  const t = useStrings();
  const trial = useAction((query: string) => client.webSearch.try({ query }), { quiet: true });
  return (
    <>
      <Form className="flex max-w-md gap-2" onSubmit={(text) => trial.mutate(text('query'))}>
        <Input name="query" aria-label={t.query} required maxLength={400} />
        <Button type="submit" busy={trial.isPending}>
          {t.search}
        </Button>
      </Form>
      {trial.error && <Notice tone="danger">{trial.error.message}</Notice>}
      {trial.data?.length === 0 && <Notice>{t.results(0)}</Notice>}
      {trial.data && trial.data.length > 0 && (
        <div className="rounded-xl border bg-raised">
          <WebLinks links={trial.data} />
        </div>
      )}
    </>
  );
}
