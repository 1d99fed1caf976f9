import { Link, useParams } from '@tanstack/react-router';
import { ShieldCheck } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ApprovalsQuery, OfferedApproval } from '../../client/index.ts';
import { codeOf } from '../app/client.ts';
import { usePages, useRead } from '../app/queries.ts';
import { Missing } from '../shell/missing.tsx';
import { Loaded, Page, Segments, ShowMore } from '../ui/index.ts';
import { ApprovalCard } from './card.tsx';
import { LIVE } from './count.tsx';
import { Decide } from './decide.tsx';
import { useStrings } from './strings.ts';

export default function Inbox(): ReactNode {
  const t = useStrings();
  const { approvalId } = useParams({ strict: false });
  return (
    <Page title={t.approvals} description={t.about}>
      <div className="grid max-w-3xl grid-cols-1 gap-4">{approvalId ? <One id={approvalId} /> : <All />}</div>
    </Page>
  );
}

function All(): ReactNode {
  const t = useStrings();
  const [status, setStatus] = useState<ApprovalsQuery['status']>('pending');
  const approvals = usePages('approvals.list', [{ status, limit: 20 }], LIVE);
  return (
    <>
      <Segments label={t.filter} options={t.tabs} value={status} onChange={setStatus} />
      <Loaded query={approvals} icon={ShieldCheck} none={t.none[status]} hint={t.noneHint}>
        {(items) =>
          // Oldest first within what is loaded, so that a new one never moves a button under the pointer.
          items
            .toSorted((a, b) => (status === 'pending' ? 1 : -1) * a.id.localeCompare(b.id))
            .map((approval) => <Offer key={approval.id} approval={approval} />)
        }
      </Loaded>
      <ShowMore query={approvals} />
    </>
  );
}

/** Where an email's link leads. */
function One({ id }: { id: string }): ReactNode {
  const approval = useRead('approvals.get', [id], LIVE);
  if (codeOf(approval.error) === 'not_found') return <Missing find={(other) => other.approvals.get(id)} />;
  return <Loaded query={approval}>{(data) => <Offer approval={data} />}</Loaded>;
}

function Offer({ approval }: { approval: OfferedApproval }): ReactNode {
  const t = useStrings();
  const { conversationId, canDecide, canOpen, status } = approval;
  return (
    <ApprovalCard approval={approval}>
      {canDecide ? <Decide approval={approval} /> : status === 'pending' && <p className="text-faint">{t.others}</p>}
      {canOpen && (
        <Link
          to="/conversations/$conversationId"
          params={{ conversationId }}
          className="justify-self-start text-xs text-accent underline"
        >
          {t.openConversation}
        </Link>
      )}
    </ApprovalCard>
  );
}
