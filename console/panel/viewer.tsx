import { ArrowLeft, Code, Download } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { nameOf, saveFile } from '../app/files.ts';
import { IconButton } from '../ui/index.ts';
import { PanelBar } from './bar.tsx';
import { hasSource, Preview, type Content } from './previews/preview.tsx';
import { useStrings } from './strings.ts';

export interface Leaving {
  onBack?: () => void;
  onClose: () => void;
}

interface ViewerProps extends Leaving {
  path: string;
  content?: Content;
  /** Further buttons in the bar. */
  tools?: ReactNode;
  /** Shown above the content, or until there is any. */
  children?: ReactNode;
}

export function Viewer({ path, content, tools, onBack, onClose, children }: ViewerProps): ReactNode {
  const t = useStrings();
  const [source, setSource] = useState(false);
  const save = useAction(({ download }: Content) => saveFile(download(), nameOf(path)));
  return (
    <>
      <PanelBar onClose={onClose}>
        {onBack && <IconButton icon={ArrowLeft} label={t.back} onClick={onBack} />}
        <h2 title={path} className="flex-1 truncate px-1 font-medium">
          {nameOf(path)}
        </h2>
        {tools}
        {hasSource(path) && (
          <IconButton icon={Code} label={t.source} aria-pressed={source} onClick={() => setSource(!source)} />
        )}
        <IconButton
          icon={Download}
          label={t.download}
          disabled={!content || save.isPending}
          onClick={() => content && save.mutate(content)}
        />
      </PanelBar>
      {children}
      {content && <Preview key={content.id} path={path} content={content} source={source && hasSource(path)} />}
    </>
  );
}
