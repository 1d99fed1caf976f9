import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ShieldCheck, ShieldX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Approval } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { keyOf } from '../app/queries.ts';
import { Disclosure } from '../ui/index.ts';
import { ApprovalCard } from './card.tsx';
import { Decide } from './decide.tsx';
import { useStrings } from './strings.ts';

/** A card while it waits, and one row afterwards. */
export function ApprovalInChat({ entry: { approval } }: { entry: { approval: Approval } }): ReactNode {
  const t = useStrings();
  const { id, status, revision, votes } = approval;
  const pending = status === 'pending';
  const { data } = useQuery({
    // Whether this member may answer changes with each edit and vote.
    queryKey: keyOf('approvals.get', id, revision, votes.length),
    queryFn: () => client.approvals.get(id),
    enabled: pending,
    placeholderData: keepPreviousData,
  });
  if (pending) {
    return (
      <div className="my-2">
        <ApprovalCard approval={approval}>
          {data && (data.canDecide ? <Decide approval={approval} /> : <p className="text-faint">{t.others}</p>)}
        </ApprovalCard>
      </div>
    );
  }
  const last = status === 'approved' || status === 'rejected' ? votes.at(-1) : undefined;
  const summary = (
    <>
      {status === 'approved' ? <ShieldCheck className="text-success" /> : <ShieldX />}
      <span className="shrink-0">{last ? t.voted[last.decision](last.name) : t.statuses[status]}</span>
      <span className="truncate font-mono text-xs">{approval.title}</span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      <ApprovalCard approval={approval} />
    </Disclosure>
  );
}
