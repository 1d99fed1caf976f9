import { useState, type ReactNode } from 'react';
import type { AddedSkills, InstallScope } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useScopes } from '../app/session.tsx';
import { Button, Dialog, DialogActions, Field, Form, Input, Notice, type ReadField } from '../ui/index.ts';
import { ScopeField } from './scope-field.tsx';
import { useStrings } from './strings.ts';

export function AddDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [t, scopes] = [useStrings(), useScopes()];
  const [file, setFile] = useState<File>();
  const add = useAction(
    async (text: ReadField) => {
      // A new version of an installed skill waits until someone has seen what it changes.
      const options = { scope: text('scope') as InstallScope, upgrade: false };
      if (file) return client.skills.upload(file.name, file, options);
      if (!text('url').trim()) throw new Error(t.chooseOne);
      return client.skills.fetch(text('url').trim(), options);
    },
    { refresh: ['skills'], quiet: true },
  );
  return (
    <Dialog title={t.add} onClose={onClose}>
      {add.data ? (
        <>
          <Outcome {...add.data} />
          <Button variant="primary" onClick={onClose} className="justify-self-end">
            {t.close}
          </Button>
        </>
      ) : (
        <Form onSubmit={(text) => add.mutate(text)}>
          <Field label={t.file} hint={t.fileHint}>
            <Input
              type="file"
              accept=".zip,.skill,.md"
              className="file:me-3 file:h-full file:font-medium"
              onChange={({ target }) => setFile(target.files?.[0])}
            />
          </Field>
          {scopes.some((scope) => scope !== 'member') && (
            <Field label={t.address} hint={t.addressHint}>
              <Input name="url" type="url" disabled={file !== undefined} placeholder="https://" autoComplete="off" />
            </Field>
          )}
          <ScopeField scopes={scopes} />
          {add.error && (
            <Notice tone="danger" className="whitespace-pre-line">
              {add.error.message}
            </Notice>
          )}
          <DialogActions>
            <Button type="submit" variant="primary" busy={add.isPending}>
              {t.add}
            </Button>
          </DialogActions>
        </Form>
      )}
    </Dialog>
  );
}

function Outcome({ added, problems }: AddedSkills): ReactNode {
  const t = useStrings();
  return (
    <div className="grid grid-cols-1 gap-2">
      {added.map(({ skill, version, warnings }) => (
        <Notice key={skill.id} tone={warnings.length > 0 || skill.replaces ? 'warning' : 'success'}>
          {(skill.installedVersion === version ? t.installedAs : t.toReview)(skill.name, version)}{' '}
          {skill.replaces && t.replacesAbout} {warnings.join(' ')}
        </Notice>
      ))}
      {problems.map(({ path, message }) => (
        <Notice key={path} tone="danger">
          {path}: {message}
        </Notice>
      ))}
    </div>
  );
}
