import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import type { AutomationKind, Firing, Schedule, Trigger } from '../../client/index.ts';
import { useFormat } from '../app/format.ts';
import { usePages } from '../app/queries.ts';
import { useCanWrite, useMe } from '../app/session.tsx';
import { Loaded, Notice, Section, ShowMore, Table, type Column } from '../ui/index.ts';
import { Facts, Verbatim } from './frame.tsx';
import { LIVE } from './queries.ts';
import { StatusBadge } from './status.tsx';
import { useStrings } from './strings.ts';
import { spellDestination } from './task-fields.tsx';

export function useIsOwner(automation: { ownerId: string } | undefined): boolean {
  const [{ member }, canWrite] = [useMe(), useCanWrite()];
  return canWrite && member.id === automation?.ownerId;
}

export function Overview({ of, facts }: { of: Schedule | Trigger; facts: Record<string, ReactNode> }): ReactNode {
  const t = useStrings();
  const { conversation, deliverTo, prompt, role, model } = of.definition;
  return (
    <>
      {of.notice && <Notice tone="warning">{of.notice}</Notice>}
      {of.fromFile && <Notice>{t.fromFile}</Notice>}
      <Facts
        facts={{
          [t.status]: <StatusBadge of={{ status: of.status }} />,
          [t.owner]: of.ownerName,
          ...facts,
          [t.conversation]: t.conversations[conversation],
          [t.role]: role,
          [t.model]: model,
          [t.deliverTo]: deliverTo.map(spellDestination).join(', '),
        }}
      />
      <Section title={t.prompt}>
        {of.promptHidden ? <Notice>{t.promptHidden}</Notice> : <Verbatim>{prompt}</Verbatim>}
      </Section>
    </>
  );
}

export function History({
  kind,
  id,
  more = [],
}: {
  kind: AutomationKind;
  id: string;
  more?: Column<Firing>[];
}): ReactNode {
  const [t, format] = [useStrings(), useFormat()];
  const firings = usePages(`${kind}s.history`, [id, {}], LIVE);
  const columns: Column<Firing>[] = [
    { header: t.time, className: 'min-w-28 sm:whitespace-nowrap', cell: ({ at }) => format.dateTime(at) },
    { header: t.status, cell: (firing) => <StatusBadge of={firing} /> },
    { header: t.details, className: 'w-full min-w-40', cell: (firing) => <Details firing={firing} /> },
    ...more,
  ];
  return (
    <Section title={t.history}>
      <Loaded query={firings} none={t.nothingYet}>
        {(rows) => <Table label={t.history} columns={columns} rows={rows} rowKey={(firing) => firing.id} />}
      </Loaded>
      <ShowMore query={firings} />
    </Section>
  );
}

function Details({ firing: { conversationId, eventType, manual, reason } }: { firing: Firing }): ReactNode {
  const t = useStrings();
  return (
    <div className="flex flex-wrap gap-x-3 wrap-anywhere">
      {conversationId && (
        <Link to="/conversations/$conversationId" params={{ conversationId }} className="text-accent hover:underline">
          {t.openConversation}
        </Link>
      )}
      <span className="text-faint">{[eventType, manual && t.byHand, reason].filter(Boolean).join(' · ')}</span>
    </div>
  );
}
