import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { AgentRole, AgentSettings, RunLimits } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { useClient } from '../app/client.tsx';
import { wordsOf } from '../app/lines.ts';
import { useIsAdmin } from '../app/session.tsx';
import { useCommonStrings } from '../app/strings.ts';
import { ChoiceFields, readChoice } from '../models/choice.tsx';
import {
  Badge,
  Button,
  Field,
  Form,
  FormDialog,
  IconButton,
  Input,
  List,
  ListRow,
  Loaded,
  Section,
  Textarea,
  type ReadField,
} from '../ui/index.ts';
import { rolesInForce, useAgentSettings } from './queries.ts';
import { useStrings } from './strings.ts';

const REFRESH = [['agent-settings']];

export default function RolesAndLimits(): ReactNode {
  return (
    <Loaded query={useAgentSettings()}>
      {(settings) => (
        <>
          <Roles settings={settings} />
          <Limits limits={settings.limits} />
        </>
      )}
    </Loaded>
  );
}

function Roles({ settings }: { settings: AgentSettings }): ReactNode {
  const t = useStrings();
  const client = useClient();
  const isAdmin = useIsAdmin();
  const [editing, setEditing] = useState<Partial<AgentRole>>();
  const others = (role?: Partial<AgentRole>): AgentRole[] => settings.roles.filter(({ name }) => name !== role?.name);
  const remove = useAction((role: AgentRole) => client.agent.changeSettings({ roles: others(role) }), {
    refresh: REFRESH,
  });
  const save = useAction((role: AgentRole) => client.agent.changeSettings({ roles: [...others(editing), role] }), {
    refresh: REFRESH,
    quiet: true,
  });
  const add = isAdmin && (
    <Button icon={Plus} onClick={() => setEditing({})}>
      {t.add}
    </Button>
  );
  return (
    <Section title={t.roles} description={t.rolesAbout} actions={add}>
      <List>
        {rolesInForce(settings).map((role) => {
          const own = settings.roles.includes(role);
          return (
            <ListRow key={role.name} title={role.name} detail={role.description}>
              {!own && <Badge>{t.builtIn}</Badge>}
              {isAdmin && own && (
                <IconButton icon={Trash2} label={t.remove(role.name)} onClick={() => remove.mutate(role)} />
              )}
              {isAdmin && <IconButton icon={Pencil} label={t.edit(role.name)} onClick={() => setEditing(role)} />}
            </ListRow>
          );
        })}
      </List>
      {editing && <RoleDialog role={editing} onSave={save.mutateAsync} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

interface RoleDialogProps {
  role: Partial<AgentRole>;
  onSave: (role: AgentRole) => Promise<unknown>;
  onClose: () => void;
}

function RoleDialog({ role, onSave, onClose }: RoleDialogProps): ReactNode {
  const t = useStrings();
  const common = useCommonStrings();
  function save(text: ReadField): Promise<unknown> {
    const tools = wordsOf(text('tools'));
    const written = { name: text('name'), description: text('description'), instructions: text('instructions') };
    return onSave({ ...role, ...written, ...readChoice(text), tools: tools.length > 0 ? tools : undefined });
  }
  return (
    <FormDialog wide title={t.role} action={common.save} onSubmit={save} onClose={onClose}>
      <Field label={t.name} hint={t.nameHint}>
        <Input name="name" required autoComplete="off" autoCapitalize="off" defaultValue={role.name} />
      </Field>
      <Field label={t.description} hint={t.descriptionHint}>
        <Input name="description" required maxLength={300} autoComplete="off" defaultValue={role.description} />
      </Field>
      <Field label={t.instructions}>
        <Textarea name="instructions" rows={6} defaultValue={role.instructions} />
      </Field>
      <ChoiceFields choice={role} />
      <Field label={t.tools} hint={t.toolsHint}>
        <Input name="tools" autoComplete="off" autoCapitalize="off" defaultValue={role.tools?.join(', ')} />
      </Field>
    </FormDialog>
  );
}

function Limits({ limits }: { limits: RunLimits }): ReactNode {
  const t = useStrings();
  const common = useCommonStrings();
  const client = useClient();
  const isAdmin = useIsAdmin();
  const save = useAction(
    (text: ReadField) =>
      client.agent.changeSettings({
        limits: {
          steps: Number(text('steps')),
          time: text('time'),
          runs: Number(text('runs')),
          helpers: Number(text('helpers')),
          depth: Number(text('depth')),
        },
      }),
    { refresh: REFRESH, done: common.saved },
  );
  return (
    <Section title={t.limits} description={t.limitsAbout}>
      <Form onSubmit={save.mutate}>
        <fieldset disabled={!isAdmin} className="grid min-w-0 gap-4 sm:grid-cols-2">
          <Field label={t.steps}>
            <Input name="steps" type="number" required min={1} defaultValue={limits.steps} />
          </Field>
          <Field label={t.time} hint={t.timeHint}>
            <Input name="time" required autoCapitalize="off" defaultValue={limits.time} />
          </Field>
          <Field label={t.runs}>
            <Input name="runs" type="number" required min={1} max={250} defaultValue={limits.runs} />
          </Field>
          <Field label={t.helpers}>
            <Input name="helpers" type="number" required min={1} max={64} defaultValue={limits.helpers} />
          </Field>
          <Field label={t.depth} hint={t.depthHint}>
            <Input name="depth" type="number" required min={0} max={5} defaultValue={limits.depth} />
          </Field>
        </fieldset>
        {isAdmin && (
          <Button type="submit" variant="primary" busy={save.isPending} className="justify-self-start">
            {common.save}
          </Button>
        )}
      </Form>
    </Section>
  );
}
