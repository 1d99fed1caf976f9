import { useParams } from '@tanstack/react-router';
import { useMemo, type ReactNode } from 'react';
import type { Conversation, LoggedEvent } from '../../client/index.ts';
import { planOf } from '../agent/plan.tsx';
import { codeOf } from '../app/client.ts';
import { useMedia } from '../app/media.ts';
import { refresh, useRead, type Stale } from '../app/queries.ts';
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

const AFTER_RUN: Stale[] = ['conversations', 'runs', 'files', 'sandboxes'];

/** The queries that an event makes stale. */
const STALE: Partial<Record<LoggedEvent['type'], Stale[]>> = {
  'run.started': ['conversations', 'runs', 'members'],
  'run.resumed': ['runs'],
  'run.completed': AFTER_RUN,
  'run.failed': AFTER_RUN,
  'run.stopped': AFTER_RUN,
  // A step's snapshot is taken while the next one is asked for.
  'tool.started': ['files', 'runs.changes', 'sandboxes'],
  'tool.completed': ['files.artifacts'],
  'approval.requested': ['approvals.count'],
  'approval.resolved': ['approvals.count'],
  'conversation.titled': ['conversations'],
};

export default function ConversationPage(): ReactNode {
  const { conversationId = '' } = useParams({ strict: false });
  return <Following key={conversationId} id={conversationId} />;
}

function Following({ id }: { id: string }): ReactNode {
  const beside = useMedia(BESIDE_CHAT);
  const canWrite = useCanWrite();
  const [view, show] = useStored<PanelView | undefined>(`panel.${id}`, undefined);
  const conversation = useRead('conversations.get', [id]);
  const log = useLog(id, (event) => {
    void refresh(...(STALE[event.type] ?? []));
    const result = event.type === 'tool.completed' ? event.message.view : undefined;
    const artifact = result?.kind === 'artifacts' ? result.artifacts[0] : undefined;
    if (artifact && beside && (!view || view.tab === 'artifacts'))
      show({ tab: 'artifacts', artifactId: artifact.id, path: artifact.path });
    if (result?.kind !== 'preview') return;
    void refresh('previews.list');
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
