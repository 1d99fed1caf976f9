import type { ReactNode } from 'react';
import type { ModelRouting } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { linesOf } from '../app/lines.ts';
import { useRead } from '../app/queries.ts';
import { useIsAdmin, useIsOrganizationAdmin } from '../app/session.tsx';
import { Field, Loaded, Notice, Section, SettingForm, Textarea, type ReadField } from '../ui/index.ts';
import { EffortField, ModelField, readChoice } from './choice.tsx';
import { Facts } from './facts.tsx';
import { nameOf, useModelInForce } from './in-force.ts';
import { Providers } from './providers.tsx';
import { useStrings } from './strings.ts';

const USES = ['default', 'helper', 'summary', 'title'] as const;

export default function Models(): ReactNode {
  const t = useStrings();
  const routing = useRead('models.routing');
  const inForce = useModelInForce();
  return (
    <>
      {inForce && (
        <Notice>
          {t.inForce(nameOf(inForce))} {t.sources[inForce.source]}
        </Notice>
      )}
      {useIsOrganizationAdmin() && <Providers />}
      <Section title={t.routing} description={t.routingAbout}>
        <Loaded query={routing}>{(data) => <Routing saved={data} />}</Loaded>
      </Section>
      <Facts />
    </>
  );
}

function Routing({ saved }: { saved: ModelRouting }): ReactNode {
  const [t, isAdmin] = [useStrings(), useIsAdmin()];
  function read(text: ReadField): ModelRouting {
    const list = (name: string): string[] | undefined => (text(name).trim() ? linesOf(text(name)) : undefined);
    const chosen = Object.fromEntries(USES.map((use) => [use, text(use) || undefined]));
    const lists = { fallbacks: list('fallbacks'), allowed: list('allowed') };
    return { ...saved, ...chosen, ...lists, effort: readChoice(text).effort };
  }
  return (
    <SettingForm label={t.routing} saved={saved} read={read} send={client.models.setRouting} editable={isAdmin}>
      {(routing) => (
        <fieldset disabled={!isAdmin} className="grid min-w-0 gap-4 sm:grid-cols-2">
          {USES.map((use) => (
            <ModelField key={use} label={t.uses[use]} name={use} value={routing[use]} />
          ))}
          <Field label={t.fallbacks} hint={t.fallbacksHint}>
            <Textarea name="fallbacks" rows={3} spellCheck={false} defaultValue={routing.fallbacks?.join('\n')} />
          </Field>
          <Field label={t.allowed} hint={t.allowedHint}>
            <Textarea name="allowed" rows={3} spellCheck={false} defaultValue={routing.allowed?.join('\n')} />
          </Field>
          <EffortField value={routing.effort} />
        </fieldset>
      )}
    </SettingForm>
  );
}
