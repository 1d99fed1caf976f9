import { useQuery } from '@tanstack/react-query';
import { ArrowLeft } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import type { TextFile } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client, codeOf } from '../app/client.ts';
import { nameOf } from '../app/files.ts';
import { queries } from '../app/queries.ts';
import { useShortcut } from '../app/shortcut.ts';
import { useStored } from '../app/storage.ts';
import { PanelBar } from '../panel/bar.tsx';
import { Badge, Button, IconButton, Loaded, Notice } from '../ui/index.ts';
import { CodeInput } from './code-input.tsx';
import { useStrings } from './strings.ts';

interface EditorProps {
  sandboxId: string;
  path: string;
  onBack: () => void;
  onClose: () => void;
}

/** Unsaved text, with the version that it began from. */
type Draft = Pick<TextFile, 'text' | 'version'>;

export default function Editor({ sandboxId, path, onBack, onClose }: EditorProps): ReactNode {
  const t = useStrings();
  const queryKey = ['editing', sandboxId, path];
  const read = (): Promise<TextFile> => client.files.readText(sandboxId, path);
  // Never read again by itself: a save must name the version that the person saw.
  const file = useQuery({ queryKey, queryFn: read, staleTime: 'static', gcTime: 0 });
  const [draft, setDraft] = useStored<Draft | undefined>(`draft.file.${sandboxId}.${path}`, undefined);
  const [loads, setLoads] = useState(0);
  const typed = useRef<Draft>(undefined);
  const shown = draft ?? file.data;

  const save = useAction(
    async ({ text, version, overwrite }: Draft & { overwrite?: boolean }) => {
      const replaced = overwrite ? await read().then((current) => current.version, nullIfRemoved) : version;
      return client.files.saveText(sandboxId, { path, text, version: replaced });
    },
    { quiet: true, refresh: ['files'], done: t.saved, onSuccess: adopt },
  );
  function adopt(saved: TextFile): void {
    queries.setQueryData(queryKey, saved);
    // What was typed during the save now rests on it.
    const { text } = typed.current ?? saved;
    setDraft(text === saved.text ? undefined : { text, version: saved.version });
  }
  function submit(overwrite = false): void {
    if (draft && !save.isPending) save.mutate({ ...draft, overwrite });
  }
  async function discard(): Promise<void> {
    await file.refetch();
    setDraft((typed.current = undefined));
    save.reset();
    setLoads(loads + 1);
  }
  useShortcut('s', submit);

  const choices = (
    <>
      <Button size="sm" onClick={() => void discard()}>
        {t.takeTheirs}
      </Button>
      <Button size="sm" onClick={() => submit(true)}>
        {t.keepMine}
      </Button>
    </>
  );
  const isConflict = codeOf(save.error) === 'conflict';
  return (
    <>
      <PanelBar onClose={onClose}>
        <IconButton icon={ArrowLeft} label={t.stopEditing} onClick={onBack} />
        <h2 title={path} className="truncate px-1 font-medium">
          {nameOf(path)}
        </h2>
        {draft && <Badge tone="warning">{t.unsaved}</Badge>}
        <span className="flex-1" />
        <Button size="sm" variant="ghost" disabled={!draft} onClick={() => void discard()}>
          {t.discard}
        </Button>
        <Button size="sm" variant="primary" disabled={!draft} busy={save.isPending} onClick={() => submit()}>
          {t.save}
        </Button>
      </PanelBar>
      {save.error && (
        <Notice tone={isConflict ? 'warning' : 'danger'} className="m-3 mb-0">
          {isConflict ? t.conflict : save.error.message}
          {isConflict && <div className="mt-2 flex gap-2">{choices}</div>}
        </Notice>
      )}
      <Loaded query={{ ...file, data: shown }}>
        {({ text, version }) => (
          <CodeInput
            key={loads}
            label={t.contentOf(nameOf(path))}
            initial={text}
            onChange={(changed) => setDraft((typed.current = { text: changed, version }))}
          />
        )}
      </Loaded>
    </>
  );
}

function nullIfRemoved(error: unknown): null {
  if (codeOf(error) === 'not_found') return null;
  throw error;
}
