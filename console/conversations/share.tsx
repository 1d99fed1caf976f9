import { Link2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useMemberNames } from '../app/session.tsx';
import { Button, CopyField, Dialog, Loaded, Time } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export function ShareDialog({ conversationId, onClose }: { conversationId: string; onClose: () => void }): ReactNode {
  const t = useStrings();
  const nameOf = useMemberNames();
  const shares = useRead('shares.list', [conversationId]);
  const create = useAction(() => client.shares.create(conversationId), { refresh: ['shares'] });
  const revoke = useAction((id: string) => client.shares.revoke(id), { refresh: ['shares'] });
  return (
    <Dialog title={t.shareTitle} description={t.aboutSharing} onClose={onClose}>
      <Loaded query={shares}>
        {(items) =>
          items.map(({ id, url, memberId, createdAt }) => (
            <div key={id} className="grid gap-1">
              <CopyField label={t.link} value={url} />
              <div className="flex items-center justify-between text-xs text-faint">
                <span>
                  {nameOf(memberId)} · <Time at={createdAt} />
                </span>
                <Button size="sm" variant="ghost" onClick={() => revoke.mutate(id)}>
                  {t.revoke}
                </Button>
              </div>
            </div>
          ))
        }
      </Loaded>
      <Button
        variant={shares.data?.length ? 'secondary' : 'primary'}
        icon={Link2}
        busy={create.isPending}
        onClick={() => create.mutate()}
      >
        {t.createLink}
      </Button>
    </Dialog>
  );
}
