import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import type { SearchProvider, SetWebSearch, WebSearchSettings } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { useClient } from '../app/client.tsx';
import { useCommonStrings } from '../app/strings.ts';
import { Button, Field, Form, Input, Loaded, Notice, Options, Section, Select } from '../ui/index.ts';
import { WebLinks } from './links.tsx';
import { useStrings } from './strings.ts';

const NAMES: Record<SearchProvider, string> = { tavily: 'Tavily', brave: 'Brave Search', searxng: 'SearXNG' };

export default function WebSearchPage(): ReactNode {
  const t = useStrings();
  const client = useClient();
  const settings = useQuery({ queryKey: ['web-search'], queryFn: () => client.webSearch.get() });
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

function ProviderForm({ saved }: { saved: WebSearchSettings }): ReactNode {
  const [t, common] = [useStrings(), useCommonStrings()];
  const client = useClient();
  const [provider, setProvider] = useState(saved.provider);
  const [key, setKey] = useState('');
  const save = useAction((settings: SetWebSearch) => client.webSearch.set(settings), {
    refresh: [['web-search']],
    done: common.saved,
    onSuccess: () => setKey(''),
  });
  const hasKey = saved.hasKey && provider === saved.provider;
  return (
    <Form
      className="grid max-w-md gap-4"
      onSubmit={(text) => save.mutate({ provider, url: text('url') || undefined, key: key || undefined })}
    >
      <Field label={t.provider} hint={t.hints[provider]}>
        <Select
          value={provider}
          onChange={(event) => {
            setProvider(event.target.value as SearchProvider);
            setKey('');
          }}
        >
          <Options names={NAMES} />
        </Select>
      </Field>
      {provider === 'searxng' ? (
        <Field key="url" label={t.address} hint={t.addressHint}>
          <Input
            name="url"
            type="url"
            required
            defaultValue={saved.url ?? ''}
            placeholder="https://search.example.com"
          />
        </Field>
      ) : (
        <Field key="key" label={t.key} hint={hasKey ? t.keyKept : t.keyHint}>
          <Input
            type="password"
            autoComplete="new-password"
            required={provider === 'brave' && !hasKey}
            value={key}
            onChange={(event) => setKey(event.target.value)}
          />
        </Field>
      )}
      <div className="flex gap-2">
        <Button type="submit" variant="primary" busy={save.isPending}>
          {common.save}
        </Button>
        {hasKey && provider === 'tavily' && (
          <Button onClick={() => save.mutate({ provider, key: null })}>{t.removeKey}</Button>
        )}
      </div>
    </Form>
  );
}

function Trial(): ReactNode {
  const t = useStrings();
  const client = useClient();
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
