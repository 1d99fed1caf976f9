import { useNavigate } from '@tanstack/react-router';
import { KeyRound, Pause, Pencil, Play, Trash2, UserCheck } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { Button, Confirm, CopyDialog, Menu, MenuItem } from '../ui/index.ts';
import { REFRESH, type Tab } from './queries.ts';
import { useStrings } from './strings.ts';

interface ControlsProps {
  tab: Tab;
  of: { id: string; name: string; status: string };
  api: Record<'pause' | 'resume' | 'delete', (id: string) => Promise<unknown>>;
  /** Each is left out where the member may not. */
  onEdit?: () => void;
  takeOver?: () => Promise<unknown>;
  replaceSecret?: () => Promise<{ secret: string }>;
  discardAndResume?: () => Promise<unknown>;
}

export function Controls({
  tab,
  of,
  api,
  onEdit,
  takeOver,
  replaceSecret,
  discardAndResume,
}: ControlsProps): ReactNode {
  const [t, navigate] = [useStrings(), useNavigate()];
  const [asking, setAsking] = useState<'delete' | 'takeOver' | 'replaceSecret' | 'discard'>();
  const [secret, setSecret] = useState<string>();
  const paused = of.status === 'paused';
  const toggle = useAction((verb: 'pause' | 'resume') => api[verb](of.id), REFRESH);
  const questions = {
    delete: {
      action: t.delete,
      description: t[tab].deleteWarning,
      work: () => api.delete(of.id).then(() => navigate({ to: `/${tab}` })),
    },
    takeOver: {
      action: t.takeOver,
      description: tab === 'triggers' ? t.triggers.takeOverWarning : t.takeOverWarning,
      work: async () => takeOver?.(),
    },
    discard: { action: t.discard, description: t.discardWarning, work: async () => discardAndResume?.() },
    replaceSecret: {
      action: t.replaceSecret,
      description: tab === 'webhooks' ? t.webhooks.replaceWarning : t.triggers.replaceWarning,
      work: async () => setSecret((await replaceSecret?.())?.secret),
    },
  };
  const question = asking && questions[asking];
  const item = (name: NonNullable<typeof asking>, icon: typeof Play): ReactNode => (
    <MenuItem icon={icon} danger={name === 'delete'} onSelect={() => setAsking(name)}>
      {questions[name].action}
    </MenuItem>
  );

  return (
    <>
      {of.status !== 'finished' && (
        <Button
          icon={paused ? Play : Pause}
          busy={toggle.isPending}
          onClick={() => toggle.mutate(paused ? 'resume' : 'pause')}
        >
          {paused ? t.resume : t.pause}
        </Button>
      )}
      {onEdit && (
        <Button icon={Pencil} onClick={onEdit}>
          {t.edit}
        </Button>
      )}
      {takeOver && (
        <Button icon={UserCheck} onClick={() => setAsking('takeOver')}>
          {t.takeOver}
        </Button>
      )}
      <Menu>
        {paused && discardAndResume && item('discard', Play)}
        {replaceSecret && item('replaceSecret', KeyRound)}
        {item('delete', Trash2)}
      </Menu>
      {question && (
        <Confirm
          title={`${question.action}: ${of.name}`}
          description={question.description}
          action={question.action}
          danger={asking !== 'takeOver'}
          onConfirm={question.work}
          {...REFRESH}
          onClose={() => setAsking(undefined)}
        />
      )}
      {secret && !question && <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />}
    </>
  );
}

export function SecretDialog({ secret, onClose }: { secret: string; onClose: () => void }): ReactNode {
  const t = useStrings();
  return <CopyDialog title={t.secret} description={t.secretOnce} value={secret} onClose={onClose} />;
}
