import { ClipboardPaste, Plug, Plus } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { ConnectorTemplate } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useIsAdmin, useIsOrganizationAdmin } from '../app/session.tsx';
import { Button, DialogButton, ListRow, LoadedList, Notice, Section } from '../ui/index.ts';
import { ImportDialog } from './import-dialog.tsx';
import { InstallDialog } from './install-dialog.tsx';
import { ConnectorRow } from './row.tsx';
import { useStrings } from './strings.ts';

export default function Connectors(): ReactNode {
  const [t, connectors, isAdmin] = [useStrings(), useRead('connectors.list'), useIsAdmin()];
  const installs = useIsOrganizationAdmin();
  const [adding, setAdding] = useState<{ template?: ConnectorTemplate }>();
  const taken = connectors.data?.map(({ name }) => name) ?? [];
  const actions = installs && (
    <>
      {isAdmin && (
        <DialogButton icon={ClipboardPaste} label={t.import} dialog={(close) => <ImportDialog onClose={close} />} />
      )}
      <Button icon={Plus} onClick={() => setAdding({})}>
        {t.add}
      </Button>
    </>
  );
  return (
    <>
      <Section title={t.title} description={t.about} actions={actions}>
        <SignInOutcome />
        <LoadedList query={connectors} icon={Plug} none={t.none} hint={installs ? t.noneAbout : t.askAdmin}>
          {(connector) => <ConnectorRow key={connector.name} connector={connector} />}
        </LoadedList>
      </Section>
      {installs && <Catalog taken={taken} onChoose={(template) => setAdding({ template })} />}
      {adding && <InstallDialog {...adding} taken={taken} onClose={() => setAdding(undefined)} />}
    </>
  );
}

/** A server's sign-in page sends the browser back here. */
function SignInOutcome(): ReactNode {
  const t = useStrings();
  const { mutate, data, error } = useAction((url: string) => client.connectors.finishAuthorization(url), {
    refresh: ['connectors'],
    quiet: true,
  });
  const handled = useRef(false);
  useEffect(() => {
    const url = new URL(location.href);
    if (handled.current || !url.searchParams.has('state')) return;
    handled.current = true;
    mutate(url.href, { onSettled: () => history.replaceState(history.state, '', url.pathname) });
  }, [mutate]);
  if (error) return <Notice tone="danger">{error.message}</Notice>;
  return data && <Notice>{t.connected(data.name)}</Notice>;
}

function Catalog({ taken, onChoose }: { taken: string[]; onChoose: (template: ConnectorTemplate) => void }): ReactNode {
  const t = useStrings();
  const catalog = useRead('connectors.catalog');
  return (
    <Section title={t.catalog} description={t.catalogAbout}>
      <LoadedList query={catalog}>
        {(template) => (
          <ListRow key={template.name} title={template.title} detail={template.settings.description}>
            <a href={template.documentation} target="_blank" rel="noreferrer" className="text-xs text-soft underline">
              {t.documentation}
            </a>
            <Button
              size="sm"
              aria-label={t.installNamed(template.title)}
              disabled={taken.includes(template.name)}
              onClick={() => onChoose(template)}
            >
              {taken.includes(template.name) ? t.installed : t.install}
            </Button>
          </ListRow>
        )}
      </LoadedList>
    </Section>
  );
}
