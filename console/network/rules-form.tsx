import type { ReactNode } from 'react';
import type { NetworkAction, NetworkPolicy, NetworkRules } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { useClient } from '../app/client.tsx';
import { wordsOf } from '../app/lines.ts';
import { useCommonStrings } from '../app/strings.ts';
import { Button, Field, Form, Notice, Options, Select, Textarea } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const ACTIONS: NetworkAction[] = ['allow', 'confirm', 'deny'];

interface RulesFormProps {
  level: keyof NetworkPolicy;
  rules: NetworkRules;
  editable: boolean;
}

export function RulesForm({ level, rules, editable }: RulesFormProps): ReactNode {
  const [t, common, client] = [useStrings(), useCommonStrings(), useClient()];
  const save = useAction((changed: NetworkRules) => client.network.set(level, changed), {
    refresh: [['network']],
    done: common.saved,
    quiet: true,
  });
  return (
    <Form
      aria-label={t[level]}
      onSubmit={(text) =>
        save.mutate({
          default: text('default') as NetworkAction,
          allow: wordsOf(text('allow')),
          confirm: wordsOf(text('confirm')),
          deny: wordsOf(text('deny')),
        })
      }
    >
      <div className="grid gap-4 sm:grid-cols-3">
        {ACTIONS.map((action) => (
          <Field key={action} label={t.actions[action]}>
            <Textarea
              name={action}
              defaultValue={rules[action].join('\n')}
              readOnly={!editable}
              spellCheck={false}
              autoCapitalize="none"
              className="font-mono text-xs"
              rows={5}
            />
          </Field>
        ))}
      </div>
      <p className="-mt-2 text-xs text-faint">{t.forms}</p>
      {save.error && <Notice tone="danger">{save.error.message}</Notice>}
      <div className="flex flex-wrap items-end justify-between gap-4">
        <Field label={t.default} className="w-52">
          <Select name="default" defaultValue={rules.default} disabled={!editable}>
            <Options names={t.actions} values={ACTIONS} />
          </Select>
        </Field>
        {editable && (
          <Button type="submit" variant="primary" busy={save.isPending}>
            {common.save}
          </Button>
        )}
      </div>
    </Form>
  );
}
