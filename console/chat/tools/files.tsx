import type { ReactNode } from 'react';
import { extensionOf, inWorkspace } from '../../app/files.ts';
import { Code } from '../../markdown/code.tsx';
import { Button, Diff, diffLines } from '../../ui/index.ts';
import { useChat } from '../context.ts';
import type { CallEntry } from '../log/timeline.ts';
import { useStrings } from '../strings.ts';
import { PlainBody, PlainOutcome, ResultBody } from './plain.tsx';
import { textArgument } from './text.ts';

export function WriteBody({ entry }: { entry: CallEntry }): ReactNode {
  const [path, content] = [textArgument(entry.call, 'path'), textArgument(entry.call, 'content')];
  if (path === undefined || content === undefined) return <PlainBody entry={entry} />;
  return (
    <>
      {entry.result?.view?.kind === 'file' && <FileBar path={entry.result.view.path} />}
      <Code code={content} language={extensionOf(path)} className="max-h-80 px-3.5 py-2.5 text-xs/5!" />
      {entry.result?.failed && <ResultBody entry={entry} />}
    </>
  );
}

export function EditBody({ entry }: { entry: CallEntry }): ReactNode {
  const view = entry.result?.view;
  if (view?.kind !== 'diff') return <PlainBody entry={entry} />;
  return (
    <>
      <FileBar path={view.path} />
      <Diff patch={view.diff} className="max-h-80" />
    </>
  );
}

export function EditOutcome({ entry }: { entry: CallEntry }): ReactNode {
  const view = entry.result?.view;
  if (view?.kind !== 'diff') return <PlainOutcome entry={entry} />;
  const count = (sign: string): number => diffLines(view.diff).filter((line) => line.startsWith(sign)).length;
  return (
    <span className="font-mono">
      <span className="text-success">+{count('+')}</span> <span className="text-danger">−{count('-')}</span>
    </span>
  );
}

function FileBar({ path }: { path: string }): ReactNode {
  const t = useStrings();
  const { show } = useChat();
  const relative = inWorkspace(path);
  return (
    <div className="flex h-9 items-center justify-between gap-2 ps-3.5 pe-1 text-xs text-faint">
      <span className="truncate">{relative}</span>
      {!relative.startsWith('/') && (
        <Button size="sm" variant="ghost" onClick={() => show({ tab: 'files', path: relative })}>
          {t.openFile}
        </Button>
      )}
    </div>
  );
}
