import { useState, type ReactNode } from 'react';
import type { InstallScope, Skill, SkillVersion } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useScopes } from '../app/session.tsx';
import { Button, ConfirmButton, Dialog, Field, FormDialog, Notice, Select, Time } from '../ui/index.ts';
import { ScopeField } from './scope-field.tsx';
import { useStrings } from './strings.ts';
import { VersionFiles } from './version-files.tsx';

export function SkillDialog({ skill, onClose }: { skill: Skill; onClose: () => void }): ReactNode {
  const t = useStrings();
  const [chosen, setChosen] = useState<number>();
  const version = skill.versions.find(({ number }) => number === chosen) ?? skill.versions[0];
  if (!version) return null;
  const stateOf = ({ number, revokedAt }: SkillVersion): string | false =>
    revokedAt ? t.revoked : number === skill.installedVersion && t.installed;
  const origin = (
    <>
      <Time at={version.createdAt} /> · <span className="wrap-anywhere">{version.source}</span>
    </>
  );
  return (
    <Dialog wide title={skill.name} description={version.description} onClose={onClose}>
      <Field label={t.shown} hint={origin}>
        {/* A draft is published as its newest version, so that is the one to review. */}
        <Select value={version.number} disabled={skill.scope === 'draft'} onChoose={(one) => setChosen(Number(one))}>
          {skill.versions.map((one) => (
            <option key={one.number} value={one.number}>
              {[t.version(one.number), stateOf(one)].filter(Boolean).join(' · ')}
            </option>
          ))}
        </Select>
      </Field>
      {skill.missingSecrets.length > 0 && <Notice tone="warning">{t.needsAbout(skill.missingSecrets)}</Notice>}
      {version.allowedTools && (
        <Notice>
          {t.narrows} <code>{version.allowedTools.join(', ') || t.noTools}</code>
        </Notice>
      )}
      <VersionFiles skill={skill} version={version} />
      {skill.canManage && <Actions skill={skill} version={version} />}
    </Dialog>
  );
}

function Actions({ skill, version: { number, revokedAt } }: { skill: Skill; version: SkillVersion }): ReactNode {
  const t = useStrings();
  const { id, name, scope, installedVersion } = skill;
  const scopes = useScopes().filter((other) => other !== scope);
  const [publishing, setPublishing] = useState(false);
  const install = useAction(() => client.skills.change(id, { installedVersion: number }), { refresh: ['skills'] });
  const isDraft = scope === 'draft';
  return (
    <div className="flex flex-wrap justify-end gap-2">
      {!isDraft && !revokedAt && (
        <ConfirmButton
          variant="ghost"
          title={`${name} · ${t.version(number)}`}
          description={t.revokeAbout}
          action={t.revoke}
          onConfirm={() => client.skills.revoke(id, number)}
          refresh={['skills']}
        />
      )}
      {(isDraft || (installedVersion !== null && scope !== 'built-in')) && (
        <ConfirmButton
          variant="ghost"
          title={name}
          description={isDraft ? t.deleteAbout : t.uninstallAbout}
          action={isDraft ? t.delete : t.uninstall}
          onConfirm={() => client.skills.uninstall(id)}
          refresh={['skills']}
        />
      )}
      {(isDraft || number === installedVersion) && scope !== 'built-in' && scopes.length > 0 && (
        <Button variant={isDraft ? 'primary' : 'secondary'} onClick={() => setPublishing(true)}>
          {t.publish}
        </Button>
      )}
      {!isDraft && !revokedAt && number !== installedVersion && (
        <Button variant="primary" busy={install.isPending} onClick={() => install.mutate()}>
          {number < (installedVersion ?? 0) ? t.rollBack : t.install}
        </Button>
      )}
      {publishing && (
        <FormDialog
          title={name}
          description={t.publishAbout}
          action={t.publish}
          onSubmit={(text) => client.skills.publish(id, text('scope') as InstallScope)}
          refresh={['skills']}
          onClose={() => setPublishing(false)}
        >
          <ScopeField scopes={scopes} />
        </FormDialog>
      )}
    </div>
  );
}
