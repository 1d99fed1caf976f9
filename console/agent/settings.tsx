import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { AgentRole, AgentSettings, RunLimits } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { wordsOf } from '../app/lines.ts';
import { useRead } from '../app/queries.ts';
import { useSave } from '../app/save.ts';
import { useIsAdmin } from '../app/session.tsx';
import { ChoiceFields, readChoice } from '../models/choice.tsx';
import {
  Badge,
  Button,
  EditDialog,
  Field,
  IconButton,
  Input,
  List,
  ListRow,
  Loaded,
  Section,
  SettingForm,
  Textarea,
  type ReadField,
} from '../ui/index.ts';
import { rolesInForce } from './queries.ts';
import { useStrings } from './strings.ts';

export default function RolesAndLimits(): ReactNode {
  return (
    <Loaded query={useRead('agent.settings')}>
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
  const isAdmin = useIsAdmin();
  const [editing, setEditing] = useState<{ role: Partial<AgentRole>; among: AgentRole[] }>();
  const change = useSave<{ roles: AgentRole[] }>(client.agent.changeSettings);
  const { roles } = settings;
  const remove = (role: AgentRole): void => change.mutate({ seen: { roles }, mine: { roles: without(role, roles) } });
  const add = isAdmin && (
    <Button icon={Plus} onClick={() => setEditing({ role: {}, among: roles })}>
      {t.add}
    </Button>
  );
  return (
    <Section title={t.roles} description={t.rolesAbout} actions={add}>
      <List>
        {rolesInForce(settings).map((role) => {
          const own = roles.includes(role);
          return (
            <ListRow key={role.name} title={role.name} detail={role.description}>
              {!own && <Badge>{t.builtIn}</Badge>}
              {isAdmin && own && <IconButton icon={Trash2} label={t.remove(role.name)} onClick={() => remove(role)} />}
              {isAdmin && (
                <IconButton
                  icon={Pencil}
                  label={t.edit(role.name)}
                  onClick={() => setEditing({ role, among: roles })}
                />
              )}
            </ListRow>
          );
        })}
      </List>
      {editing && <RoleDialog {...editing} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

function without(role: Partial<AgentRole>, roles: AgentRole[]): AgentRole[] {
  return roles.filter(({ name }) => name !== role.name);
}

interface RoleDialogProps {
  role: Partial<AgentRole>;
  /** The workspace's roles when it was opened. */
  among: AgentRole[];
  onClose: () => void;
}

function RoleDialog({ role, among, onClose }: RoleDialogProps): ReactNode {
  const t = useStrings();
  function read(text: ReadField): { roles: AgentRole[] } {
    const tools = wordsOf(text('tools'));
    const written = { name: text('name'), description: text('description'), instructions: text('instructions') };
    const edited = { ...role, ...written, ...readChoice(text), tools: tools.length > 0 ? tools : undefined };
    return { roles: [...without(role, among), edited] };
  }
  return (
    <EditDialog
      wide
      title={t.role}
      saved={{ roles: among }}
      read={read}
      send={client.agent.changeSettings}
      onClose={onClose}
    >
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
    </EditDialog>
  );
}

function Limits(saved: { limits: RunLimits }): ReactNode {
  const [t, isAdmin] = [useStrings(), useIsAdmin()];
  const read = (text: ReadField): { limits: RunLimits } => ({
    limits: {
      steps: Number(text('steps')),
      time: text('time'),
      runs: Number(text('runs')),
      helpers: Number(text('helpers')),
      depth: Number(text('depth')),
    },
  });
  return (
    <Section title={t.limits} description={t.limitsAbout}>
      <SettingForm label={t.limits} saved={saved} read={read} send={client.agent.changeSettings} editable={isAdmin}>
        {({ limits }) => (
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
        )}
      </SettingForm>
    </Section>
  );
}
