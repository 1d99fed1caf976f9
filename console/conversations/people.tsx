import type { ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { useCanWrite, useEveryMember, useIsSteward, useMe } from '../app/session.tsx';
import { Avatar, Badge, Button, Checkbox, Dialog, List, ListRow, Loaded, Notice } from '../ui/index.ts';
import { useStrings } from './strings.ts';

/** Chooses among the workspace's other members. */
export function PeoplePicker({ chosen, onChange }: { chosen: string[]; onChange: (ids: string[]) => void }): ReactNode {
  const t = useStrings();
  const { member: me } = useMe();
  return (
    <Loaded query={useEveryMember()}>
      {(members) => {
        const others = members.filter(({ id, removedAt }) => id !== me.id && !removedAt);
        if (others.length === 0) return <Notice>{t.nobodyElse}</Notice>;
        return (
          <fieldset className="min-w-0">
            <legend className="mb-1.5 font-medium">{t.people}</legend>
            <div className="grid max-h-56 gap-2.5 overflow-y-auto rounded-lg border bg-raised p-3">
              {others.map(({ id, name, email }) => (
                <Checkbox
                  key={id}
                  label={name}
                  hint={email}
                  checked={chosen.includes(id)}
                  onChange={({ target }) =>
                    onChange(target.checked ? [...chosen, id] : chosen.filter((each) => each !== id))
                  }
                />
              ))}
            </div>
          </fieldset>
        );
      }}
    </Loaded>
  );
}

interface PeopleDialogProps {
  /** A group or a topic. */
  of: { id: string; memberId: string; participantIds: string[] };
  api: Record<'addParticipant' | 'removeParticipant', (id: string, memberId: string) => Promise<void>>;
  description: string;
  onLeft: () => unknown;
  onClose: () => void;
}

export function PeopleDialog({ of, api, description, onLeft, onClose }: PeopleDialogProps): ReactNode {
  const t = useStrings();
  const [{ member: me }, canWrite, steward] = [useMe(), useCanWrite(), useIsSteward(of)];
  const isIn = (memberId: string): boolean => of.participantIds.includes(memberId);
  const toggle = useAction(
    (memberId: string) => api[isIn(memberId) ? 'removeParticipant' : 'addParticipant'](of.id, memberId),
    {
      quiet: true,
      refresh: ['conversations', 'topics'],
      onSuccess: (_, memberId) => memberId === me.id && onLeft(),
    },
  );
  const verbFor = (memberId: string): string => (memberId === me.id ? t.leave : isIn(memberId) ? t.remove : t.add);
  return (
    <Dialog title={t.people} description={description} onClose={onClose}>
      <Loaded query={useEveryMember()}>
        {(members) => (
          <List>
            {members
              .filter(({ id, removedAt }) => !removedAt && (canWrite || isIn(id)))
              .map(({ id, name, email }) => (
                <ListRow key={id} leading={<Avatar name={name} />} title={name} detail={email}>
                  {id === me.id && <Badge>{t.you}</Badge>}
                  {(steward || id === me.id || !isIn(id)) && (
                    <Button
                      size="sm"
                      variant={isIn(id) ? 'ghost' : 'secondary'}
                      aria-label={`${verbFor(id)}: ${name}`}
                      busy={toggle.isPending && toggle.variables === id}
                      onClick={() => toggle.mutate(id)}
                    >
                      {verbFor(id)}
                    </Button>
                  )}
                </ListRow>
              ))}
          </List>
        )}
      </Loaded>
      {toggle.error && <Notice tone="danger">{toggle.error.message}</Notice>}
    </Dialog>
  );
}
