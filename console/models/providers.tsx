import { Cpu, Pencil, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ModelProvider, ProviderModel } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { linesOf } from '../app/lines.ts';
import { useRead } from '../app/queries.ts';
import {
  Badge,
  Button,
  DeleteButton,
  Dialog,
  DialogButton,
  EditDialog,
  Field,
  IconButton,
  Input,
  List,
  ListRow,
  Loaded,
  Notice,
  Section,
  Textarea,
} from '../ui/index.ts';
import { CredentialFields, readCredentials } from './credentials.tsx';
import { DefaultModelForm } from './default-model.tsx';
import { FORMAT_NAMES, ProviderForm } from './provider-form.tsx';
import { useStrings } from './strings.ts';
import { TrialButton } from './trial.tsx';

const CLOUD_NAMES = { bedrock: 'Bedrock', vertex: 'Vertex' };

export function Providers(): ReactNode {
  const t = useStrings();
  const providers = useRead('models.providers');
  const outages = useRead('models.outages');
  const resume = useAction(() => client.models.resumeAfterOutage(), { refresh: ['models'], done: t.resumed });
  const dialog = (close: () => void): ReactNode => (
    <Dialog title={t.add} onClose={close}>
      <ProviderForm onAdded={close} />
    </Dialog>
  );
  const add = (
    <>
      <TrialButton providerId="default" name="default" label={t.testInstalled} />
      <DialogButton size="sm" icon={Plus} label={t.add} dialog={dialog} />
    </>
  );
  const resumeAll = (
    <Button size="sm" busy={resume.isPending} onClick={() => resume.mutate()}>
      {t.resumeAll}
    </Button>
  );
  return (
    <Section title={t.providers} description={t.providersAbout} actions={add}>
      {outages.data?.map(({ code, runs, error }) => (
        <Notice key={code} tone="warning" action={resumeAll}>
          {t.outage(runs)} {error}
        </Notice>
      ))}
      <Loaded query={providers} icon={Cpu} none={t.noProviders} hint={t.noProvidersAbout}>
        {(all) => (
          <>
            <List>
              {all.map((provider) => (
                <Provider key={provider.id} provider={provider} />
              ))}
            </List>
            <DefaultModelForm providers={all} />
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Provider({ provider }: { provider: ModelProvider }): ReactNode {
  const t = useStrings();
  const { id, name, baseUrl, format, cloud, models, defaultModel } = provider;
  const [editing, setEditing] = useState(false);
  return (
    <ListRow title={name} detail={`${baseUrl} · ${models.map((model) => model.name).join(', ')}`}>
      {defaultModel && <Badge tone="accent">{t.uses.default}</Badge>}
      <Badge>{cloud ? CLOUD_NAMES[cloud.name] : FORMAT_NAMES[format]}</Badge>
      <TrialButton providerId={id} name={name} models={models.map((model) => model.name)} label={t.test} />
      <IconButton icon={Pencil} size="sm" label={t.edit(name)} onClick={() => setEditing(true)} />
      <DeleteButton
        title={t.delete(name)}
        description={defaultModel ? t.deleteDefaultWarning : t.deleteWarning}
        onConfirm={() => client.models.removeProvider(id)}
        refresh={['models']}
      />
      {editing && <ProviderDialog provider={provider} onClose={() => setEditing(false)} />}
    </ListRow>
  );
}

function toLines(models: ProviderModel[]): string {
  return models.map(({ name, contextTokens }) => `${name} ${contextTokens ?? ''}`.trim()).join('\n');
}

function ProviderDialog({ provider, onClose }: { provider: ModelProvider; onClose: () => void }): ReactNode {
  const t = useStrings();
  const [written, setWritten] = useState(toLines(provider.models));
  const models = linesOf(written).map((line): ProviderModel => {
    const [, name = line, size] = /^(.*\S)\s+(\d+)$/.exec(line) ?? [];
    const known = provider.models.find((model) => model.name === name);
    return { ...known, name, contextTokens: size ? Number(size) : undefined };
  });
  const discover = useAction(() => client.models.discover(provider.id), {
    onSuccess(served) {
      // Only their names: a window that is written here counts as the admin's, and no longer follows the server.
      const added = served.flatMap(({ name }) => (models.some((model) => model.name === name) ? [] : { name }));
      setWritten(toLines([...models, ...added]));
    },
  });
  return (
    <EditDialog
      title={t.edit(provider.name)}
      saved={{ models: provider.models, maxRequests: provider.maxRequests }}
      read={(text) => ({ models, ...readCredentials(text), maxRequests: Number(text('maxRequests')) || null })}
      send={(body) => client.models.changeProvider(provider.id, body)}
      onClose={onClose}
    >
      <CredentialFields cloud={provider.cloud?.name} keyLabel={t.newKey} hint={t.keepKey} />
      <Field label={t.models} hint={t.modelsHint}>
        <Textarea required spellCheck={false} value={written} onChange={({ target }) => setWritten(target.value)} />
      </Field>
      <Button size="sm" busy={discover.isPending} onClick={() => discover.mutate()} className="justify-self-start">
        {t.discover}
      </Button>
      <Field label={t.maxRequests} hint={t.maxRequestsHint}>
        <Input name="maxRequests" type="number" min={1} defaultValue={provider.maxRequests ?? undefined} />
      </Field>
    </EditDialog>
  );
}
