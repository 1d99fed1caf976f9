import type { UseQueryResult } from '@tanstack/react-query';
import { Link, useNavigate } from '@tanstack/react-router';
import { ArrowLeft, CalendarClock, Plus, Radio, Webhook } from 'lucide-react';
import { useState, type ComponentType, type ReactNode } from 'react';
import type { Automation, Webhook as WebhookView } from '../../client/index.ts';
import { useIsAdmin } from '../app/session.tsx';
import { Button, buttonClass, ListRow, Loaded, LoadedList, Page, Segments } from '../ui/index.ts';
import { SecretDialog } from './controls.tsx';
import type { Tab } from './queries.ts';
import { RowBadges } from './status.tsx';
import { useStrings } from './strings.ts';

const ICONS = { schedules: CalendarClock, triggers: Radio, webhooks: Webhook };

type Created = { id: string; secret: string };

interface ListPageProps<Item> {
  tab: Tab;
  query: UseQueryResult<Item[]>;
  /** The parts of a row's second line. Those without a value are left out. */
  detail: (item: Item) => (string | null | undefined)[];
  canAdd: boolean;
  /** It reports the secret of what it made, if that has one to show. */
  AddDialog: ComponentType<{ onCreated: (created: Created) => void; onClose: () => void }>;
}

export function ListPage<Item extends Automation | WebhookView>(props: ListPageProps<Item>): ReactNode {
  const { tab, query, detail, canAdd, AddDialog } = props;
  const [t, navigate] = [useStrings(), useNavigate()];
  const [adding, setAdding] = useState(false);
  const [created, setCreated] = useState<Created>();
  const tabs = {
    schedules: t.schedules.title,
    triggers: t.triggers.title,
    ...(useIsAdmin() && { webhooks: t.webhooks.title }),
  };
  const add = canAdd && (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      {t[tab].add}
    </Button>
  );
  return (
    <Page title={t.title} description={t[tab].about} actions={add}>
      <div className="grid grid-cols-1 gap-3">
        <Segments
          label={t.title}
          options={tabs as Record<Tab, string>}
          value={tab}
          onChange={(chosen) => void navigate({ to: `/${chosen}` })}
        />
        <LoadedList query={query} icon={ICONS[tab]} none={t[tab].none} hint={t[tab].noneAbout}>
          {(item) => (
            <ListRow
              key={item.id}
              title={<NameLink tab={tab} of={item} />}
              detail={detail(item).filter(Boolean).join(' · ')}
            >
              <RowBadges of={item} />
            </ListRow>
          )}
        </LoadedList>
        {adding && <AddDialog onCreated={setCreated} onClose={() => setAdding(false)} />}
        {created && !adding && (
          <SecretDialog
            secret={created.secret}
            onClose={() => void navigate({ to: `/${tab}/$id`, params: { id: created.id } })}
          />
        )}
      </div>
    </Page>
  );
}

function NameLink({ tab, of: { id, name } }: { tab: Tab; of: { id: string; name: string } }): ReactNode {
  return (
    <Link to={`/${tab}/$id`} params={{ id }} className="hover:underline">
      {name}
    </Link>
  );
}

interface DetailPageProps<Item> {
  tab: Tab;
  query: UseQueryResult<Item>;
  actions: (item: Item) => ReactNode;
  children: (item: Item) => ReactNode;
}

export function DetailPage<Item extends { name: string }>({
  tab,
  query,
  actions,
  children,
}: DetailPageProps<Item>): ReactNode {
  const t = useStrings();
  const back = (
    <Link to={`/${tab}`} className={buttonClass({ variant: 'ghost' })}>
      <ArrowLeft />
      {t[tab].title}
    </Link>
  );
  return (
    <Page title={query.data?.name ?? t[tab].title} back={back} actions={query.data && actions(query.data)}>
      <Loaded query={query}>{children}</Loaded>
    </Page>
  );
}

/** Those without a value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="grid grid-cols-2 gap-x-6 gap-y-4 md:grid-cols-4">
      {Object.entries(facts)
        .filter(([, value]) => Boolean(value))
        .map(([name, value]) => (
          <div key={name} className="min-w-0">
            <dt className="text-xs text-faint">{name}</dt>
            <dd className="mt-0.5 wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Verbatim({ children }: { children: string }): ReactNode {
  return (
    <div className="rounded-xl border bg-raised px-4 py-3 font-mono text-xs wrap-anywhere whitespace-pre-wrap">
      {children}
    </div>
  );
}
