import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { Search } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { SearchArea, SearchHit } from '../../client/index.ts';
import { describePlace } from '../../contracts/places.ts';
import { useRead } from '../app/queries.ts';
import { Badge, Button, Form, Input, List, Loaded, Notice, Page, Segments, Time } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const SHOWN = 30;

export default function SearchPage(): ReactNode {
  const [t, navigate] = [useStrings(), useNavigate()];
  // In the address, so that going back from a hit shows the others again.
  const { q } = useSearch({ strict: false }) as { q?: string | number };
  const query = String(q ?? '').trim();
  const [area, setArea] = useState<SearchArea | 'all'>('all');
  const results = useRead('memory.search', [query, { limit: SHOWN, in: area === 'all' ? undefined : area }], {
    enabled: query !== '',
    staleTime: 0,
  });
  const areas = { all: t.all, conversations: t.conversations, knowledge: t.knowledge, memory: t.memory };

  return (
    <Page title={t.search}>
      <div className="grid grid-cols-1 gap-3">
        <Form
          role="search"
          className="flex gap-2"
          onSubmit={(text) => void navigate({ to: '/search', search: { q: text('q') } })}
        >
          <Input
            key={query}
            name="q"
            type="search"
            autoFocus
            aria-label={t.search}
            placeholder={t.searchHint}
            defaultValue={query}
            maxLength={500}
          />
          <Button type="submit" icon={Search}>
            {t.find}
          </Button>
        </Form>
        <Segments label={t.show} options={areas} value={area} onChange={setArea} />
        {results.data?.notice && <Notice>{results.data.notice}</Notice>}
        {query && (
          <Loaded query={results} isEmpty={({ hits }) => hits.length === 0} none={t.nothingFound}>
            {({ hits }) => (
              <List>
                {hits.map((hit, place) => (
                  <Hit key={place} hit={hit} />
                ))}
              </List>
            )}
          </Loaded>
        )}
      </div>
    </Page>
  );
}

function Hit({ hit: { kind, title, place, scope, text, url, at } }: { hit: SearchHit }): ReactNode {
  const t = useStrings();
  const { pathname, hash } = new URL(url);
  return (
    <li>
      <Link
        to={pathname}
        hash={hash.slice(1)}
        className="grid grid-cols-1 gap-1 rounded-xl px-4 py-3 -outline-offset-2 hover:bg-hover"
      >
        <span className="flex items-center gap-2">
          <Badge>{t.kinds[kind]}</Badge>
          <span className="truncate font-medium">{scope ? t.scopes[scope] : title}</span>
          <span className="min-w-fit flex-1 text-faint">{place && describePlace(place, t.places)}</span>
          <Time at={at} className="text-xs text-faint" />
        </span>
        <span className="line-clamp-6 whitespace-pre-line wrap-anywhere text-soft">
          {text.replaceAll(/\n+/g, '\n')}
        </span>
      </Link>
    </li>
  );
}
