import type { ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { Button, Dialog, DialogActions, Field, Form, LITERAL, Notice, Textarea } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const EXAMPLE = JSON.stringify({ mcpServers: { tracker: { url: 'https://mcp.example.com/mcp' } } }, null, 2);

export function ImportDialog({ onClose }: { onClose: () => void }): ReactNode {
  const t = useStrings();
  const submit = useAction((text: string) => client.connectors.import(text), { refresh: ['connectors'], quiet: true });
  return (
    <Dialog wide title={t.import} onClose={onClose}>
      {submit.data?.map(({ source, name, notes }) => (
        <Notice key={source} tone={name ? 'neutral' : 'warning'}>
          {[name ? t.added(name) : t.leftOut(source), ...notes].join(' ')}
        </Notice>
      )) ?? (
        <Form onSubmit={(text) => submit.mutate(text('block'))}>
          <Field label={t.block} hint={t.blockHint} error={submit.error?.message}>
            <Textarea
              name="block"
              required
              rows={10}
              placeholder={EXAMPLE}
              className="font-mono text-xs"
              {...LITERAL}
            />
          </Field>
          <DialogActions>
            <Button type="submit" variant="primary" busy={submit.isPending}>
              {t.import}
            </Button>
          </DialogActions>
        </Form>
      )}
    </Dialog>
  );
}
