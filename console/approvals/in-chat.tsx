import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ShieldCheck, ShieldX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Approval } from '../../client/index.ts';
import { useClient } from '../app/client.tsx';
import { Disclosure } from '../ui/index.ts';
import { ApprovalCard } from './card.tsx';
import { Decide } from './decide.tsx';
import { useStrings } from './strings.ts';

/** A card while it waits, and one row afterwards. */
export function ApprovalInChat({ entry: { approval } }: { entry: { approval: Approval } }): ReactNode {
  const t = useStrings();
  const client = useClient();
  const { id, status, revision, votes } = approval;
  const pending = status === 'pending';
  const queryKey = ['approvals', id, revision, votes.length];
  const { data } = useQuery({
    queryKey,
    queryFn: () => client.approvals.get(id),
    enabled: pending,
    // Someone else's answer must not close the dialog in which an edit is being written.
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
