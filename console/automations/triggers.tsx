import type { ReactNode } from 'react';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite } from '../app/session.tsx';
import { ListPage } from './frame.tsx';
import { LIVE } from './queries.ts';
import { useStrings } from './strings.ts';
import { TriggerDialog } from './trigger-dialog.tsx';

export default function TriggersPage(): ReactNode {
  const [t, format] = [useStrings().triggers, useFormat()];
  const triggers = useRead('triggers.list', [], LIVE);
  return (
    <ListPage
      tab="triggers"
      query={triggers}
      detail={({ definition, last, ownerName }) => [
        t.signatures[definition.signature],
        last && t.lastEvent(format.relative(last.at)),
        ownerName,
      ]}
      canAdd={useCanWrite()}
      AddDialog={TriggerDialog}
    />
  );
}
