import type { ReactNode } from 'react';
import type { NetworkAction, NetworkPolicy, NetworkRules } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { wordsOf } from '../app/lines.ts';
import { Field, LITERAL, Select, SettingForm, Textarea, type ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const ACTIONS: NetworkAction[] = ['allow', 'confirm', 'deny'];

interface RulesFormProps {
  level: keyof NetworkPolicy;
  rules: NetworkRules;
  editable: boolean;
}

export function RulesForm({ level, rules, editable }: RulesFormProps): ReactNode {
  const t = useStrings();
  const read = (text: ReadField): NetworkRules => ({
    default: text('default') as NetworkAction,
    allow: wordsOf(text('allow')),
    confirm: wordsOf(text('confirm')),
    deny: wordsOf(text('deny')),
  });
  return (
    <SettingForm
      label={t[level]}
      saved={rules}
      read={read}
      send={(body) => client.network.set(level, body)}
      editable={editable}
    >
      {(shown) => (
        <>
          <div className="grid gap-4 sm:grid-cols-3">
            {ACTIONS.map((action) => (
              <Field key={action} label={t.actions[action]}>
                <Textarea
                  name={action}
                  defaultValue={shown[action].join('\n')}
                  readOnly={!editable}
                  className="font-mono text-xs"
                  rows={5}
                  {...LITERAL}
                />
              </Field>
            ))}
          </div>
          <p className="-mt-2 text-xs text-faint">{t.forms}</p>
          <Field label={t.default} className="w-52">
            <Select
              name="default"
              defaultValue={shown.default}
              disabled={!editable}
              options={t.actions}
              values={ACTIONS}
            />
          </Field>
        </>
      )}
    </SettingForm>
  );
}
