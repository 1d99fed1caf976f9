import type { UseQueryResult } from '@tanstack/react-query';
import { Link, useNavigate } from '@tanstack/react-router';
import { ArrowLeft, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useIsAdmin } from '../app/session.tsx';
import { Button, buttonClass, Loaded, Page, Segments } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export type Tab = 'schedules' | 'triggers' | 'webhooks';

export function ListPage({ tab, onAdd, children }: { tab: Tab; onAdd?: () => void; children: ReactNode }): ReactNode {
  const [t, navigate] = [useStrings(), useNavigate()];
  const tabs = {
    schedules: t.schedules.title,
    triggers: t.triggers.title,
    ...(useIsAdmin() && { webhooks: t.webhooks.title }),
  };
  const add = onAdd && (
    <Button icon={Plus} onClick={onAdd}>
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
        {children}
      </div>
    </Page>
  );
}

export function NameLink({ tab, of: { id, name } }: { tab: Tab; of: { id: string; name: string } }): ReactNode {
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
