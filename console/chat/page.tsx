import { useQuery, useQueryClient, type QueryKey } from '@tanstack/react-query';
import { useParams } from '@tanstack/react-router';
import { useMemo, type ReactNode } from 'react';
import type { Conversation, LoggedEvent } from '../../client/index.ts';
import { planOf } from '../agent/plan.tsx';
import { codeOf, useClient } from '../app/client.tsx';
import { useMedia } from '../app/media.ts';
import { useCanWrite } from '../app/session.tsx';
import { useShortcut } from '../app/shortcut.ts';
import { useStored } from '../app/storage.ts';
import { LinkedFilesContext } from '../markdown/links.tsx';
import { BESIDE_CHAT, Dock } from '../panel/dock.tsx';
import type { PanelView } from '../panel/view.ts';
import { Missing } from '../shell/missing.tsx';
import { Loaded } from '../ui/index.ts';
import { BusyContext, ChatContext } from './context.ts';
import { Footer } from './footer.tsx';
import { Header } from './header.tsx';
import { useLog, type FollowedLog } from './log/use-log.ts';
import { Transcript } from './transcript.tsx';

const AFTER_RUN: QueryKey[] = [['conversations'], ['runs'], ['files'], ['artifacts']];

/** The queries that an event makes stale. */
const STALE: Partial<Record<LoggedEvent['type'], QueryKey[]>> = {
  'run.started': [['conversations'], ['runs'], ['members']],
  'run.resumed': [['runs']],
  'run.completed': AFTER_RUN,
  'run.failed': AFTER_RUN,
  'run.stopped': AFTER_RUN,
  // A step's snapshot is taken while the next one is asked for.
  'tool.started': [['files']],
  'tool.completed': [['artifacts']],
  'approval.requested': [['approvals', 'count']],
  'approval.resolved': [['approvals', 'count']],
  'conversation.titled': [['conversations']],
};

export default function ConversationPage(): ReactNode {
  const { conversationId = '' } = useParams({ strict: false });
  return <Following key={conversationId} id={conversationId} />;
}

function Following({ id }: { id: string }): ReactNode {
  const client = useClient();
  const queries = useQueryClient();
  const beside = useMedia(BESIDE_CHAT);
  const canWrite = useCanWrite();
  const [view, show] = useStored<PanelView | undefined>(`panel.${id}`, undefined);
  const conversation = useQuery({ queryKey: ['conversations', id], queryFn: () => client.conversations.get(id) });
  const log = useLog(id, (event) => {
    for (const queryKey of STALE[event.type] ?? []) void queries.invalidateQueries({ queryKey });
    const result = event.type === 'tool.completed' ? event.message.view : undefined;
    const artifact = result?.kind === 'artifacts' ? result.artifacts[0] : undefined;
    if (artifact && beside && (!view || view.tab === 'artifacts'))
      show({ tab: 'artifacts', artifactId: artifact.id, path: artifact.path });
    if (result?.kind !== 'preview') return;
    void queries.invalidateQueries({ queryKey: ['previews'] });
    const isAtWork = view?.editing || view?.tab === 'terminal';
    if (beside && canWrite && !isAtWork) show({ tab: 'preview', previewId: result.preview.id });
  });
  if ([conversation.error, log.error].some((error) => codeOf(error) === 'not_found')) {
    return <Missing find={(other) => other.conversations.get(id)} />;
  }
  return (
    <Loaded query={conversation}>{(data) => <Panes conversation={data} log={log} view={view} show={show} />}</Loaded>
  );
}

interface PanesProps {
  conversation: Conversation;
  log: FollowedLog;
  view: PanelView | undefined;
  show: (view: PanelView | undefined) => void;
}

function Panes({ conversation, log, view, show }: PanesProps): ReactNode {
  const { id: conversationId, sandboxId } = conversation;
  const beside = useMedia(BESIDE_CHAT);
  const readOnly = !useCanWrite();
  const runId = log.timeline?.run?.id;
  const busy = runId !== undefined;
  const chat = useMemo(() => ({ conversationId, readOnly, show }), [conversationId, readOnly, show]);
  const files = useMemo(() => ({ sandboxId, open: (path: string) => show({ tab: 'files', path }) }), [sandboxId, show]);
  useShortcut('.', () => show(view ? undefined : { tab: 'artifacts' }));
  return (
    <ChatContext value={chat}>
      <LinkedFilesContext value={files}>
        <div className="flex min-h-0 flex-1">
          <div hidden={view && !beside} className="flex min-w-0 flex-1 flex-col">
            <Header conversation={conversation} panelOpen={view !== undefined} />
            <BusyContext value={busy}>
              <Transcript log={log} />
            </BusyContext>
            <Footer runId={runId} askerId={log.timeline?.run?.memberId} plan={log.timeline && planOf(log.timeline)} />
          </div>
          {view && <Dock conversation={conversation} view={view} show={show} />}
        </div>
      </LinkedFilesContext>
    </ChatContext>
  );
}
