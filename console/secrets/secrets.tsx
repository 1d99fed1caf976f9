import { KeyRound, Pencil, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { RedactionLevel, Secret } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { linesOf } from '../app/lines.ts';
import { useRead } from '../app/queries.ts';
import { useScopeRights, useScopes } from '../app/session.tsx';
import {
  Badge,
  Button,
  DeleteButton,
  Field,
  IconButton,
  ListRow,
  Loaded,
  LoadedList,
  Section,
  SettingForm,
  Textarea,
  Time,
} from '../ui/index.ts';
import { SecretDialog } from './secret-dialog.tsx';
import { useStrings } from './strings.ts';

export default function Secrets(): ReactNode {
  const t = useStrings();
  const [rights, scopes] = [useScopeRights(), useScopes()];
  const secrets = useRead('secrets.list');
  const [editing, setEditing] = useState<{ secret?: Secret }>();
  const add = (
    <Button icon={Plus} onClick={() => setEditing({})}>
      {t.add}
    </Button>
  );

  return (
    <>
      <Section title={t.title} description={t.about} actions={scopes.length > 0 && add}>
        <LoadedList query={secrets} icon={KeyRound} none={t.none} hint={t.noneAbout}>
          {(secret) => (
            <ListRow key={secret.id} title={<code>{secret.name}</code>} detail={<Detail secret={secret} />}>
              {secret.allowHttp && <Badge tone="warning">HTTP</Badge>}
              <Badge>{t.scopes[secret.scope]}</Badge>
              {rights[secret.scope] && (
                <>
                  <IconButton
                    icon={Pencil}
                    size="sm"
                    label={t.edit(secret.name)}
                    onClick={() => setEditing({ secret })}
                  />
                  <DeleteButton
                    title={t.delete(secret.name)}
                    description={t.deleteWarning}
                    onConfirm={() => client.secrets.delete(secret.scope, secret.name)}
                    refresh={['secrets']}
                  />
                </>
              )}
            </ListRow>
          )}
        </LoadedList>
      </Section>
      {(rights.workspace || rights.organization) && <Redaction rights={rights} />}
      {editing && (
        <SecretDialog
          {...editing}
          existing={secrets.data ?? []}
          scopes={scopes}
          onClose={() => setEditing(undefined)}
        />
      )}
    </>
  );
}

function Detail({ secret: { hosts, headers, lastUsedAt } }: { secret: Secret }): ReactNode {
  const t = useStrings();
  return (
    <>
      {hosts.join(', ')} · {headers.join(', ')} · {lastUsedAt ? `${t.lastUsed} ` : t.neverUsed}
      {lastUsedAt && <Time at={lastUsedAt} />}
    </>
  );
}

function Redaction({ rights }: { rights: Record<RedactionLevel, boolean> }): ReactNode {
  const t = useStrings();
  const redaction = useRead('secrets.redaction');
  return (
    <Section title={t.redaction} description={t.redactionAbout}>
      <Loaded query={redaction}>
        {(patterns) => (
          <div className="grid items-start gap-4 sm:grid-cols-2">
            {(['workspace', 'organization'] as const).map((level) => (
              <SettingForm
                key={level}
                label={t.patterns[level]}
                saved={{ patterns: patterns[level] }}
                read={(text) => ({ patterns: linesOf(text('patterns')) })}
                send={(body) => client.secrets.setRedaction(level, body.patterns, { seen: body.seen })}
                editable={rights[level]}
              >
                {(shown) => (
                  <Field label={t.patterns[level]}>
                    <Textarea
                      name="patterns"
                      defaultValue={shown.patterns.join('\n')}
                      readOnly={!rights[level]}
                      spellCheck={false}
                      className="font-mono text-xs"
                    />
                  </Field>
                )}
              </SettingForm>
            ))}
          </div>
        )}
      </Loaded>
    </Section>
  );
}
