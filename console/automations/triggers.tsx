import { useNavigate } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import type { CreatedTrigger } from '../../client/index.ts';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite } from '../app/session.tsx';
import { SecretDialog } from './controls.tsx';
import { ListPage } from './frame.tsx';
import { LIVE } from './queries.ts';
import { useStrings } from './strings.ts';
import { TriggerDialog } from './trigger-dialog.tsx';

export default function TriggersPage(): ReactNode {
  const [t, format, navigate] = [useStrings().triggers, useFormat(), useNavigate()];
  const triggers = useRead('triggers.list', [], LIVE);
  const [adding, setAdding] = useState(false);
  const [created, setCreated] = useState<CreatedTrigger>();
  return (
    <ListPage
      tab="triggers"
      query={triggers}
      detail={({ definition, last, ownerName }) => [
        t.signatures[definition.signature],
        last && t.lastEvent(format.relative(last.at)),
        ownerName,
      ]}
      onAdd={useCanWrite() ? () => setAdding(true) : undefined}
    >
      {adding && <TriggerDialog onCreated={setCreated} onClose={() => setAdding(false)} />}
      {created && !adding && (
        <SecretDialog
          secret={created.secret}
          onClose={() => void navigate({ to: '/triggers/$id', params: { id: created.id } })}
        />
      )}
    </ListPage>
  );
}
