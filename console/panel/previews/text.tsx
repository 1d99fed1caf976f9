import { FileQuestion } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { extensionOf } from '../../app/files.ts';
import { Code } from '../../markdown/code.tsx';
import { Markdown } from '../../markdown/markdown.tsx';
import { Empty, Notice } from '../../ui/index.ts';
import { useStrings } from '../strings.ts';
import { guessText } from './decode.ts';
import type { LoadedFile } from './file.ts';

const SHOWN_CHARACTERS = 300_000;

function Text({ file, children }: { file: LoadedFile; children: (text: string) => ReactNode }): ReactNode {
  const t = useStrings();
  const text = useMemo(() => guessText(file.bytes), [file]);
  if (text === undefined) {
    return (
      <Empty icon={FileQuestion} title={t.noPreview}>
        {t.downloadInstead}
      </Empty>
    );
  }
  return (
    <>
      {text.length > SHOWN_CHARACTERS && <Notice className="m-3">{t.onlyStart}</Notice>}
      {children(text.slice(0, SHOWN_CHARACTERS))}
    </>
  );
}

export function SourcePreview({ file }: { file: LoadedFile }): ReactNode {
  return (
    <Text file={file}>{(text) => <Code code={text} language={extensionOf(file.path)} className="flex-1 p-4" />}</Text>
  );
}

export function MarkdownPreview({ file }: { file: LoadedFile }): ReactNode {
  return (
    <Text file={file}>
      {(text) => <Markdown text={text} className="reflowed mx-auto w-full max-w-3xl p-6 sm:p-8" />}
    </Text>
  );
}
