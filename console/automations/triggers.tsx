import { useNavigate } from '@tanstack/react-router';
import { Radio } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { CreatedTrigger } from '../../client/index.ts';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite } from '../app/session.tsx';
import { Empty, List, ListRow, Loaded } from '../ui/index.ts';
import { SecretDialog } from './controls.tsx';
import { ListPage, NameLink } from './frame.tsx';
import { LIVE } from './queries.ts';
import { RowBadges } from './status.tsx';
import { useStrings } from './strings.ts';
import { TriggerDialog } from './trigger-dialog.tsx';

export default function TriggersPage(): ReactNode {
  const [t, format, navigate] = [useStrings().triggers, useFormat(), useNavigate()];
  const triggers = useRead('triggers.list', [], LIVE);
  const [adding, setAdding] = useState(false);
  const [created, setCreated] = useState<CreatedTrigger>();
  const empty = (
    <Empty icon={Radio} title={t.none}>
      {t.noneAbout}
    </Empty>
  );
  return (
    <ListPage tab="triggers" onAdd={useCanWrite() ? () => setAdding(true) : undefined}>
      <Loaded query={triggers} empty={empty}>
        {(all) => (
          <List>
            {all.map((trigger) => {
              const { id, definition, last, ownerName } = trigger;
              const detail = [
                t.signatures[definition.signature],
                last && t.lastEvent(format.relative(last.at)),
                ownerName,
              ];
              return (
                <ListRow
                  key={id}
                  title={<NameLink tab="triggers" of={trigger} />}
                  detail={detail.filter(Boolean).join(' · ')}
                >
                  <RowBadges of={trigger} />
                </ListRow>
              );
            })}
          </List>
        )}
      </Loaded>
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
