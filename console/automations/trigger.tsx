import { useParams } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import type { Firing } from '../../client/index.ts';
import { attempt } from '../../contracts/attempt.ts';
import { parseExact, stringifyExact } from '../../contracts/exact-json.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite, useMe } from '../app/session.tsx';
import { Button, CopyField, Dialog, Loaded, Section } from '../ui/index.ts';
import { Controls } from './controls.tsx';
import { DetailPage, Verbatim } from './frame.tsx';
import { History, Overview, useIsOwner } from './overview.tsx';
import { LIVE, REFRESH_WITH_RUN } from './queries.ts';
import { useStrings } from './strings.ts';
import { spellConditions, TriggerDialog } from './trigger-dialog.tsx';

export default function TriggerPage(): ReactNode {
  const t = useStrings();
  const { id } = useParams({ from: '/shell/triggers/$id' });
  const query = useRead('triggers.get', [id], LIVE);
  const [isOwner, canWrite] = [useIsOwner(query.data), useCanWrite()];
  const isOwn = useMe().member.id === query.data?.ownerId;
  const [editing, setEditing] = useState(false);
  const [viewing, setViewing] = useState<Firing>();
  const replay = useAction((firingId: string) => client.triggers.replay(id, firingId), REFRESH_WITH_RUN);
  const rights = isOwner
    ? { onEdit: () => setEditing(true), replaceSecret: () => client.triggers.replaceSecret(id) }
    : { takeOver: () => client.triggers.takeOver(id) };
  const discardAndResume = () => client.triggers.resume(id, { discardWaiting: true });
  const eventActions = (firing: Firing): ReactNode => (
    <div className="flex gap-1">
      <Button variant="ghost" size="sm" onClick={() => setViewing(firing)}>
        {t.triggers.view}
      </Button>
      {canWrite && (
        <Button variant="ghost" size="sm" disabled={replay.isPending} onClick={() => replay.mutate(firing.id)}>
          {t.triggers.replay}
        </Button>
      )}
    </div>
  );
  return (
    <DetailPage
      tab="triggers"
      query={query}
      actions={(trigger) =>
        canWrite && (
          <Controls tab="triggers" of={trigger} api={client.triggers} discardAndResume={discardAndResume} {...rights} />
        )
      }
    >
      {(trigger) => {
        const { signature, when, unless, overlap } = trigger.definition;
        const facts = {
          [t.triggers.signature]: t.triggers.signatures[signature],
          [t.overlap]: t.overlaps[overlap],
          [t.triggers.when]: spellConditions(when).join(', '),
          [t.triggers.unless]: spellConditions(unless).join(', '),
        };
        return (
          <>
            <Overview of={trigger} facts={facts} />
            <Section title={t.address} description={t.triggers.setUp[signature]}>
              <CopyField label={t.address} value={trigger.url} />
            </Section>
            <History kind="trigger" id={trigger.id} more={isOwn ? [{ header: t.event, cell: eventActions }] : []} />
            {editing && <TriggerDialog trigger={trigger} onClose={() => setEditing(false)} />}
            {viewing && <EventDialog triggerId={id} firing={viewing} onClose={() => setViewing(undefined)} />}
          </>
        );
      }}
    </DetailPage>
  );
}

function EventDialog({
  triggerId,
  firing,
  onClose,
}: {
  triggerId: string;
  firing: Firing;
  onClose: () => void;
}): ReactNode {
  const t = useStrings();
  const event = useRead('triggers.event', [triggerId, firing.id]);
  return (
    <Dialog wide title={firing.eventType ?? t.event} description={firing.eventId} onClose={onClose}>
      <Loaded query={event}>{({ body }) => <Verbatim>{indent(body)}</Verbatim>}</Loaded>
    </Dialog>
  );
}

function indent(body: string): string {
  return attempt(() => stringifyExact(parseExact(body), 2)) ?? body;
}
