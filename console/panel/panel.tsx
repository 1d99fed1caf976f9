import { lazy, Suspense, useState, type ReactNode } from 'react';
import type { Conversation } from '../../client/index.ts';
import { useCanUseTerminal, useCanWrite } from '../app/session.tsx';
import { Loading, Segments } from '../ui/index.ts';
import { ArtifactList, ArtifactViewer } from './artifacts.tsx';
import { PanelBar } from './bar.tsx';
import { ConversationChanges } from './changes.tsx';
import { FileList, FileViewer } from './files.tsx';
import { useStrings } from './strings.ts';
import type { PanelView } from './view.ts';

const Editor = lazy(() => import('../computer/editor.tsx'));
const Previews = lazy(() => import('../computer/previews.tsx'));
const Terminals = lazy(() => import('../computer/terminals.tsx'));

export interface PanelProps {
  conversation: Conversation;
  view: PanelView;
  show: (view: PanelView | undefined) => void;
}

export default function Panel({ conversation: { id, sandboxId }, view, show }: PanelProps): ReactNode {
  const t = useStrings();
  const { preview, terminal, ...others } = t.tabs;
  const tabs = { ...others, ...(useCanWrite() && { preview }), ...(useCanUseTerminal() && { terminal }) };
  const { path, artifactId, editing } = view;
  const tab = view.tab in tabs ? view.tab : 'artifacts';
  const [previewId, setPreviewId] = useState(view.previewId);
  if (view.previewId && view.previewId !== previewId) setPreviewId(view.previewId);
  const leaving = { onBack: () => show({ tab }), onClose: () => show(undefined) };
  return (
    <>
      {path && tab === 'artifacts' && (
        <ArtifactViewer
          conversationId={id}
          path={path}
          artifactId={artifactId}
          onVersion={(chosen) => show({ ...view, artifactId: chosen })}
          {...leaving}
        />
      )}
      {path && tab !== 'artifacts' && !editing && (
        <FileViewer
          key={path}
          sandboxId={sandboxId}
          path={path}
          onEdit={() => show({ ...view, editing: true })}
          {...leaving}
        />
      )}
      {path && editing && (
        <Suspense fallback={<Loading />}>
          <Editor key={path} sandboxId={sandboxId} path={path} {...leaving} onBack={() => show({ tab, path })} />
        </Suspense>
      )}
      {/* Kept while a file is shown, so that going back finds the same folders open. */}
      <div hidden={Boolean(path)} className="flex min-h-0 flex-1 flex-col">
        <PanelBar onClose={leaving.onClose}>
          <Segments
            label={t.panel}
            options={tabs as typeof t.tabs}
            value={tab}
            onChange={(chosen) => show({ tab: chosen })}
            className="flex-1 max-sm:*:px-1.5"
          />
        </PanelBar>
        <Lasting shown={tab === 'preview'}>
          <Previews
            sandboxId={sandboxId}
            previewId={previewId}
            onChoose={(chosen) => show({ tab, previewId: chosen })}
          />
        </Lasting>
        <Lasting shown={tab === 'terminal'}>
          <Terminals sandboxId={sandboxId} />
        </Lasting>
        <div hidden={!(tab in others)} className="relative flex flex-1 flex-col overflow-y-auto p-3">
          {tab === 'artifacts' && <ArtifactList conversationId={id} onOpen={(opened) => show({ tab, path: opened })} />}
          {tab === 'files' && <FileList sandboxId={sandboxId} onOpen={(opened) => show({ tab, path: opened })} />}
          {tab === 'changes' && (
            <ConversationChanges conversationId={id} onOpen={(opened) => show({ tab, path: opened })} />
          )}
        </div>
      </div>
    </>
  );
}

/** Loads when first shown, and then stays: a page or a shell would lose its state on each change of tab. */
function Lasting({ shown, children }: { shown: boolean; children: ReactNode }): ReactNode {
  const [seen, setSeen] = useState(shown);
  if (shown && !seen) setSeen(true);
  return (
    <div hidden={!shown} className="flex min-h-0 flex-1 flex-col">
      <Suspense fallback={<Loading />}>{seen && children}</Suspense>
    </div>
  );
}
