import { Brain, Download, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Memory, MemorySettings } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { saveFile } from '../app/files.ts';
import { usePages, useRead } from '../app/queries.ts';
import { useCanWrite, useIsAdmin } from '../app/session.tsx';
import {
  Button,
  DialogButton,
  FileButton,
  List,
  Loaded,
  LoadedList,
  Notice,
  Page,
  Section,
  Segments,
  ShowMore,
  Switch,
  toast,
} from '../ui/index.ts';
import { MemoryDialog, MemoryRow } from './row.tsx';
import { useStrings } from './strings.ts';

const FILTERS = {
  all: {},
  pinned: { pinned: true },
  personal: { scope: 'personal' },
  workspace: { scope: 'workspace' },
  organization: { scope: 'organization' },
  forgotten: { status: 'forgotten' },
} as const;

export default function MemoryList(): ReactNode {
  const [t, canWrite] = [useStrings(), useCanWrite()];
  const [shown, setShown] = useState<keyof typeof FILTERS>('all');
  const memories = usePages('memory.list', [FILTERS[shown]]);
  const proposals = usePages('memory.list', [{ status: 'proposed' }]);
  const save = useAction(() => saveFile(client.memory.export('markdown'), 'memory.md'));
  const load = useAction(
    (file: File) => client.memory.import(file, /\.jsonl?$/i.test(file.name) ? 'jsonl' : 'markdown'),
    {
      refresh: ['memory'],
      quiet: true,
      onSuccess: ({ imported, known }) => toast(t.imported(imported, known)),
    },
  );
  const actions = (
    <>
      <Button icon={Download} busy={save.isPending} onClick={() => save.mutate()}>
        {t.export}
      </Button>
      {canWrite && (
        <FileButton
          label={t.import}
          accept=".md,.markdown,.jsonl"
          busy={load.isPending}
          onChoose={([file]) => file && load.mutate(file)}
        />
      )}
      {canWrite && (
        <DialogButton
          icon={Plus}
          variant="primary"
          label={t.add}
          dialog={(close) => <MemoryDialog onClose={close} />}
        />
      )}
    </>
  );

  return (
    <Page title={t.memory} description={t.about} actions={actions}>
      {load.error && <Notice tone="danger">{load.error.message}</Notice>}
      {proposals.data && proposals.data.length > 0 && (
        <Section title={t.proposals} description={t.proposalsAbout}>
          <List>{proposals.data.map(rowOf)}</List>
          <ShowMore query={proposals} />
        </Section>
      )}
      <div className="grid grid-cols-1 gap-3">
        <Segments
          label={t.show}
          options={{ all: t.all, pinned: t.pinned, ...t.scopes, forgotten: t.forgotten }}
          value={shown}
          onChange={setShown}
        />
        <LoadedList
          query={memories}
          icon={Brain}
          none={t.none}
          hint={shown === 'forgotten' ? t.noneForgotten : t.noneAbout}
        >
          {rowOf}
        </LoadedList>
        <ShowMore query={memories} />
      </div>
      <Learning />
    </Page>
  );
}

function rowOf(memory: Memory): ReactNode {
  return <MemoryRow key={memory.id} memory={memory} />;
}

function Learning(): ReactNode {
  const [t, isAdmin] = [useStrings(), useIsAdmin()];
  const settings = useRead('memory.settings');
  const { mutate } = useAction((changes: Partial<MemorySettings>) => client.memory.changeSettings(changes), {
    refresh: ['memory'],
  });
  return (
    <Section title={t.learning} description={t.learningAbout}>
      <Loaded query={settings}>
        {({ learn, learnFromMe }) => (
          <div className="flex flex-wrap gap-x-8 gap-y-3">
            <Switch
              label={t.learn}
              checked={learn}
              disabled={!isAdmin}
              onCheckedChange={(on) => mutate({ learn: on })}
            />
            <Switch
              label={t.learnFromMe}
              checked={learn && learnFromMe}
              disabled={!learn}
              onCheckedChange={(on) => mutate({ learnFromMe: on })}
            />
          </div>
        )}
      </Loaded>
    </Section>
  );
}
