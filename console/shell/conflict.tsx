import { createPatch } from 'diff';
import type { ReactNode } from 'react';
import { CLASH, isFields, merge, same } from '../app/merge.ts';
import type { Conflict } from '../app/save.ts';
import { defineStrings } from '../app/strings.ts';
import { Button, Checkbox, Dialog, DialogActions, Diff, Form, type ReadField } from '../ui/index.ts';

const useStrings = defineStrings({
  en: {
    title: 'Someone else saved first',
    about: 'Nothing of yours is saved yet, and nothing is lost. This is what changed while you were editing.',
    changes: { theirs: 'Their change', mine: 'Your change' },
    keep: { both: 'Keep both', theirs: 'Keep theirs', mine: 'Keep mine' },
    discard: 'Discard my changes',
    merge: 'Merge and save',
  },
  zh: {
    title: '其他人先保存了',
    about: '你的修改尚未保存，也没有丢失。以下是你编辑期间发生的变化。',
    changes: { theirs: '对方的修改', mine: '你的修改' },
    keep: { both: '都保留', theirs: '保留对方的', mine: '保留我的' },
    discard: '放弃我的修改',
    merge: '合并并保存',
  },
});

/** It shows only the fields that the other changed, so never a secret that was typed. */
export default function ConflictDialog({ seen, mine, theirs, settle }: Conflict): ReactNode {
  const t = useStrings();
  const fields = Object.keys({ ...seen, ...theirs })
    .filter((name) => !same(seen[name], theirs[name]))
    .map((name) => ({
      name,
      disputed: !same(mine[name], seen[name]) && !same(mine[name], theirs[name]),
      values: { both: merge(seen[name], mine[name], theirs[name]), theirs: theirs[name], mine: mine[name] },
    }));
  function save(text: ReadField): void {
    const chosen = fields.map(
      ({ name, values }) => [name, values[(text(name) || 'both') as keyof typeof values]] as const,
    );
    settle({ ...mine, ...Object.fromEntries(chosen) });
  }
  return (
    <Dialog wide title={t.title} description={t.about} onClose={() => settle('back')}>
      <Form onSubmit={save} className="grid grid-cols-1 gap-4">
        {fields.map(({ name, disputed, values }) => (
          <fieldset key={name} className="grid min-w-0 grid-cols-1 gap-2">
            <legend className="mb-2 font-mono font-medium">{name}</legend>
            <Change title={t.changes.theirs} from={seen[name]} to={values.theirs} />
            {disputed && <Change title={t.changes.mine} from={seen[name]} to={values.mine} />}
            <div className="flex flex-wrap gap-x-5 gap-y-1">
              {(['both', 'theirs', 'mine'] as const)
                .filter((side) => disputed && values[side] !== CLASH)
                .map((side) => (
                  <Checkbox
                    key={side}
                    type="radio"
                    required
                    name={name}
                    value={side}
                    label={t.keep[side]}
                    defaultChecked={side === 'both'}
                  />
                ))}
            </div>
          </fieldset>
        ))}
        <DialogActions>
          <Button onClick={() => settle('discard')}>{t.discard}</Button>
          <Button type="submit" variant="primary">
            {t.merge}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}

function Change({ title, from, to }: { title: string; from: unknown; to: unknown }): ReactNode {
  return (
    <figure className="overflow-hidden rounded-lg border">
      <figcaption className="px-3.5 pt-2 text-xs text-soft">{title}</figcaption>
      <Diff patch={createPatch('', toLines(from), toLines(to), '', '', { context: 2 })} className="max-h-56" prose />
    </figure>
  );
}

function toLines(value: unknown): string {
  const words = (part: unknown): string => (typeof part === 'string' ? part : JSON.stringify(part));
  const entries = (fields: object): string[] =>
    Object.entries(fields)
      .filter(([, part]) => part !== undefined)
      .map(([name, part]) => `${name}: ${words(part)}`)
      .toSorted();
  const items = (list: unknown[]): string[] =>
    list.map((item) => (isFields(item) ? entries(item).join(', ') : words(item)));
  const lines = isFields(value) ? entries(value) : items([value ?? []].flat());
  return lines.map((line) => `${line}\n`).join('');
}
