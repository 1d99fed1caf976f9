import { useState, type ReactNode } from 'react';
import type { KnowledgeDocument, NewDocument } from '../../client/index.ts';
import { decodeText } from '../../contracts/text.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useFormat } from '../app/format.ts';
import { refresh } from '../app/queries.ts';
import { useMemberNames } from '../app/session.tsx';
import { Button, FileButton, Notice, Prompt } from '../ui/index.ts';
import { useStrings } from './strings.ts';

interface Clash {
  document: NewDocument;
  /** The one that has its name. */
  old: KnowledgeDocument;
  key: number;
}

/** The button, and what became of the files that could not simply be added. */
export function useAddDocuments(): { button: ReactNode; notices: ReactNode } {
  const t = useStrings();
  const [refused, setRefused] = useState<string[]>([]);
  const [clashes, setClashes] = useState<Clash[]>([]);

  async function addFile(file: File, known: Map<string, KnowledgeDocument>): Promise<void> {
    const text = decodeText(new Uint8Array(await file.arrayBuffer()), () => new Error(t.notText));
    const [document, old] = [{ name: file.name, text }, known.get(file.name)];
    if (old) return setClashes((all) => [...all, { document, old, key: (all.at(-1)?.key ?? 0) + 1 }]);
    known.set(file.name, await client.knowledge.add(document));
    await refresh('knowledge');
  }

  const add = useAction(async (files: File[]) => {
    setRefused([]);
    const known = new Map((await client.knowledge.list()).map((document) => [document.name, document]));
    for (const file of files) {
      await addFile(file, known).catch(({ message }: Error) =>
        setRefused((all) => [...all, t.notAdded(file.name, message.replace(/^text: /, ''))]),
      );
    }
  });

  return {
    button: <FileButton label={t.addDocuments} multiple busy={add.isPending} onChoose={add.mutate} />,
    notices: (
      <>
        {refused.map((message, index) => (
          <Notice key={index} tone="danger">
            {message}
          </Notice>
        ))}
        {clashes.map((clash) => (
          <ClashNotice
            {...clash}
            key={clash.key}
            onSettled={() => setClashes((all) => all.filter((one) => one !== clash))}
          />
        ))}
      </>
    ),
  };
}

function ClashNotice({ document, old, onSettled }: Clash & { onSettled: () => void }): ReactNode {
  const [t, format, nameOf] = [useStrings(), useFormat(), useMemberNames()];
  const [renaming, setRenaming] = useState(false);
  const settles = { refresh: ['knowledge' as const], onSuccess: onSettled };
  const replace = useAction(() => client.knowledge.add({ ...document, replace: true }), settles);
  const rename = useAction(
    async (name: string) => {
      if ((await client.knowledge.list()).some((one) => one.name === name.trim())) throw new Error(t.nameTaken);
      await client.knowledge.add({ ...document, name });
    },
    { ...settles, quiet: true },
  );
  return (
    <Notice tone="warning">
      {t.alreadyThere(old.name, nameOf(old.memberId), format.dateTime(old.createdAt))}
      <div className="mt-2 flex flex-wrap gap-2">
        <Button size="sm" onClick={() => setRenaming(true)}>
          {t.keepBoth}
        </Button>
        <Button size="sm" busy={replace.isPending} onClick={() => replace.mutate()}>
          {t.replace}
        </Button>
        <Button size="sm" variant="ghost" onClick={onSettled}>
          {t.skip}
        </Button>
      </div>
      {renaming && (
        <Prompt
          title={t.keepBoth}
          label={t.nameForYours}
          action={t.keepBoth}
          initial={document.name.replace(/(\.\w{1,10})?$/, ' (2)$1')}
          onSubmit={rename.mutateAsync}
          onClose={() => setRenaming(false)}
        />
      )}
    </Notice>
  );
}
