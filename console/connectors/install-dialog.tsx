import { useState, type ReactNode } from 'react';
import type {
  AccountScope,
  Connector,
  ConnectorSettings,
  ConnectorTemplate,
  InstallConnector,
} from '../../client/index.ts';
import { client } from '../app/client.ts';
import { linesOf } from '../app/lines.ts';
import { useScopeRights } from '../app/session.tsx';
import { EditDialog, Field, Input, LITERAL, Select, Textarea, type ReadField } from '../ui/index.ts';
import { SCOPES } from './queries.ts';
import { useStrings } from './strings.ts';

interface InstallProps {
  /** Without one, it adds. */
  connector?: Connector;
  template?: ConnectorTemplate;
  taken: string[];
  onClose: () => void;
}

export function InstallDialog({ connector, template, taken, onClose }: InstallProps): ReactNode {
  const t = useStrings();
  const enables = useScopeRights().workspace && !connector;
  const old = connector?.settings ?? template?.settings ?? {};
  const [kind, setKind] = useState<string>(connector?.kind ?? 'remote');
  function read(text: ReadField): InstallConnector & { name: string; credentials?: AccountScope } {
    const name = connector?.name ?? text('name').trim();
    if (taken.includes(name)) throw new Error(t.taken);
    const server = kind === 'remote' ? readRemote(text, old) : readProgram(text);
    const credentials = (text('credentials') || undefined) as AccountScope | undefined;
    return { ...old, ...server, description: text('description') || undefined, name, credentials };
  }
  const title = connector ? `${t.edit} ${connector.name}` : template ? t.installNamed(template.title) : t.add;
  return (
    <EditDialog
      title={title}
      action={connector ? t.save : t.install}
      saved={connector?.settings}
      read={read}
      send={async ({ name, credentials, ...body }) => {
        await client.connectors.install(name, body);
        if (enables) await client.connectors.enable(name, credentials);
      }}
      onClose={onClose}
    >
      {!connector && (
        <Field label={t.name} hint={t.nameHint}>
          <Input name="name" required defaultValue={template?.name} placeholder="tracker" {...LITERAL} />
        </Field>
      )}
      {!connector && !template && (
        <Field label={t.kind}>
          <Select value={kind} onChoose={setKind} options={t.kinds} />
        </Field>
      )}
      {kind === 'remote' ? <RemoteFields old={old} editing={connector !== undefined} /> : <ProgramFields old={old} />}
      <Field label={t.description} hint={t.descriptionHint}>
        <Input name="description" defaultValue={old.description} autoComplete="off" />
      </Field>
      {enables && kind === 'remote' && (
        <Field label={t.whose}>
          <Select name="credentials" options={t.accounts} values={SCOPES} />
        </Field>
      )}
    </EditDialog>
  );
}

function RemoteFields({ old, editing }: { old: ConnectorSettings; editing: boolean }): ReactNode {
  const t = useStrings();
  return (
    <>
      <Field label={t.address} hint={editing && t.urlWarning}>
        <Input
          name="url"
          type="url"
          required
          defaultValue={old.url}
          placeholder="https://mcp.example.com/mcp"
          {...LITERAL}
        />
      </Field>
      <details open={old.oauth?.clientId !== undefined}>
        <summary className="cursor-pointer text-soft">{t.ownClient}</summary>
        <div className="mt-3 grid gap-4">
          <Field label={t.clientId} hint={t.redirect(location.origin + location.pathname)}>
            <Input name="clientId" defaultValue={old.oauth?.clientId} {...LITERAL} />
          </Field>
          <Field label={t.clientSecret} hint={editing && t.keepHint}>
            <Input name="clientSecret" type="password" autoComplete="new-password" />
          </Field>
        </div>
      </details>
    </>
  );
}

function ProgramFields({ old: { command, args = [], env = {} } }: { old: ConnectorSettings }): ReactNode {
  const t = useStrings();
  const variables = Object.entries(env).map((pair) => pair.join('='));
  return (
    <>
      <Field label={t.command}>
        <Input name="command" required defaultValue={command} placeholder="npx" {...LITERAL} />
      </Field>
      <Field label={t.args}>
        <Textarea name="args" rows={3} defaultValue={args.join('\n')} className="font-mono text-xs" {...LITERAL} />
      </Field>
      <Field label={t.env} hint={t.envHint}>
        <Textarea name="env" rows={2} defaultValue={variables.join('\n')} className="font-mono text-xs" {...LITERAL} />
      </Field>
    </>
  );
}

function readRemote(text: ReadField, { oauth }: ConnectorSettings): InstallConnector {
  const clientId = text('clientId').trim() || undefined;
  return {
    url: text('url').trim(),
    oauth: oauth || clientId ? { ...oauth, clientId } : undefined,
    clientSecret: text('clientSecret') || undefined,
  };
}

function readProgram(text: ReadField): InstallConnector {
  const variables = linesOf(text('env')).map((line) => line.split('='));
  return {
    command: text('command').trim(),
    args: linesOf(text('args')),
    env: Object.fromEntries(variables.map(([name = '', ...value]) => [name.trim(), value.join('=')])),
  };
}
