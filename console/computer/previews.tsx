import { AppWindow, Plus, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useCanUseTerminal } from '../app/session.tsx';
import { Button, Empty, Field, FormDialog, Input, Loaded, Menu, MenuItem, MenuSeparator } from '../ui/index.ts';
import { PreviewFrame } from './preview-frame.tsx';
import { useStrings } from './strings.ts';

interface PreviewsProps {
  sandboxId: string;
  /** By default, the one shown last. */
  previewId?: string;
  onChoose: (previewId: string) => void;
}

export default function Previews({ sandboxId, previewId, onChoose }: PreviewsProps): ReactNode {
  const t = useStrings();
  const canAdd = useCanUseTerminal();
  const [adding, setAdding] = useState(false);
  const previews = useRead('previews.list', [sandboxId]);
  const remove = useAction((id: string) => client.previews.remove(id), { refresh: ['previews.list'] });
  const all = previews.data ?? [];
  const shown = all.find(({ id }) => id === previewId) ?? all[0];

  const empty = (
    <Empty
      icon={AppWindow}
      title={t.noPreviews}
      action={canAdd && <Button onClick={() => setAdding(true)}>{t.showPort}</Button>}
    >
      {t.aboutPreviews}
    </Empty>
  );
  const menu = shown && (
    <Menu label={t.previews}>
      {all.map(({ id, port, title }) => (
        <MenuItem key={id} checked={id === shown.id} onSelect={() => onChoose(id)}>
          {title ? `${title} · ${port}` : t.port(port)}
        </MenuItem>
      ))}
      <MenuSeparator />
      {canAdd && (
        <MenuItem icon={Plus} onSelect={() => setAdding(true)}>
          {t.showPort}
        </MenuItem>
      )}
      <MenuItem icon={Trash2} danger onSelect={() => remove.mutate(shown.id)}>
        {t.removePreview}
      </MenuItem>
    </Menu>
  );
  return (
    <>
      <Loaded query={previews} empty={empty}>
        {() => shown && <PreviewFrame key={shown.id + shown.shownAt} preview={shown} menu={menu} />}
      </Loaded>
      {adding && (
        <FormDialog
          title={t.showPort}
          action={t.show}
          onSubmit={(text) =>
            client.previews.add(sandboxId, { port: Number(text('port')) }).then(({ id }) => onChoose(id))
          }
          refresh={['previews.list']}
          onClose={() => setAdding(false)}
        >
          <Field label={t.portLabel}>
            <Input name="port" type="number" required min={1} max={65_535} placeholder="5173" />
          </Field>
        </FormDialog>
      )}
    </>
  );
}
