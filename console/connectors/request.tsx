import { useState, type ReactNode } from 'react';
import type { EventOf } from '../../client/index.ts';
import { useRead } from '../app/queries.ts';
import { useMe, useScopeRights } from '../app/session.tsx';
import { Button, Notice } from '../ui/index.ts';
import { ConnectDialog } from './connect-dialog.tsx';
import { useStrings } from './strings.ts';

/** In the chat, below a call that waits for an account. */
export default function ConnectionRequest({ request }: { request: EventOf<'connection.requested'> }): ReactNode {
  const [t, rights, { member }] = [useStrings(), useScopeRights(), useMe()];
  const [open, setOpen] = useState(false);
  const { scope, memberId } = request;
  const connector = useRead('connectors.list').data?.find(({ name }) => name === request.connector);
  const mayConnect = connector && rights[scope] && (scope !== 'member' || memberId === member.id);
  const action = mayConnect && (
    <Button size="sm" variant="primary" onClick={() => setOpen(true)}>
      {t.connect}
    </Button>
  );
  return (
    <Notice tone="warning" action={action} className="my-2">
      {t.waiting[scope](request.connector)}
      {open && connector && <ConnectDialog connector={connector} scope={scope} onClose={() => setOpen(false)} />}
    </Notice>
  );
}
