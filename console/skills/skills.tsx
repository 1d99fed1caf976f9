import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Skill, SkillScope } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useIsAdmin, useScopes } from '../app/session.tsx';
import { Badge, DialogButton, Input, List, ListRow, Loaded, Section, Switch } from '../ui/index.ts';
import { AddDialog } from './add-dialog.tsx';
import { SkillDialog } from './skill-dialog.tsx';
import { useStrings } from './strings.ts';

export default function Skills(): ReactNode {
  const [t, scopes] = [useStrings(), useScopes()];
  const skills = useRead('skills.list');
  const [openId, setOpenId] = useState<string>();
  const [search, setSearch] = useState('');
  const open = skills.data?.find(({ id }) => id === openId);
  const matches = ({ name, description }: Skill): boolean =>
    `${name} ${description}`.toLowerCase().includes(search.trim().toLowerCase());
  const add = <DialogButton icon={Plus} label={t.add} dialog={(close) => <AddDialog onClose={close} />} />;

  return (
    <Section title={t.title} description={t.about} actions={scopes.length > 0 && add}>
      <Input
        type="search"
        aria-label={t.search}
        placeholder={t.search}
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <Loaded query={skills} none={t.none} isEmpty={(all) => !all.some(matches)}>
        {(all) =>
          (Object.keys(t.groups) as SkillScope[]).map((scope) => {
            const group = all.filter((skill) => skill.scope === scope && matches(skill));
            return (
              group.length > 0 && (
                <div key={scope} className="grid grid-cols-1 gap-2">
                  <h3 className="text-xs font-medium text-faint">{t.groups[scope]}</h3>
                  <List>
                    {group.map((skill) => (
                      <Row key={skill.id} skill={skill} onOpen={() => setOpenId(skill.id)} />
                    ))}
                  </List>
                </div>
              )
            );
          })
        }
      </Loaded>
      {open && <SkillDialog skill={open} onClose={() => setOpenId(undefined)} />}
    </Section>
  );
}

function Row({ skill, onOpen }: { skill: Skill; onOpen: () => void }): ReactNode {
  const [t, isAdmin] = [useStrings(), useIsAdmin()];
  const { id, name, scope, installedVersion, enabled, missingSecrets } = skill;
  const turn = useAction((on: boolean) => client.skills.change(id, { enabled: on }), { refresh: ['skills'] });
  const newest = skill.versions.find(({ revokedAt }) => !revokedAt)?.number ?? 0;
  const title = (
    <button type="button" onClick={onOpen} className="-outline-offset-2 hover:underline">
      {name}
    </button>
  );
  return (
    <ListRow title={title} detail={<span className="line-clamp-2">{skill.description}</span>}>
      {skill.shadowed && <Badge>{t.shadowed}</Badge>}
      {skill.replaces && <Badge tone="warning">{t.replaces[skill.replaces]}</Badge>}
      {enabled && missingSecrets.length > 0 && <Badge tone="warning">{t.needs(missingSecrets)}</Badge>}
      {installedVersion === null ? (
        scope !== 'draft' && <Badge>{t.notInstalled}</Badge>
      ) : (
        <>
          {newest > installedVersion && <Badge tone="accent">{t.waiting(newest)}</Badge>}
          <Switch
            aria-label={t.enable(name)}
            checked={turn.isPending ? turn.variables : enabled}
            disabled={scope === 'member' ? !skill.canManage : !isAdmin}
            onCheckedChange={(on) => turn.mutate(on)}
          />
        </>
      )}
    </ListRow>
  );
}
