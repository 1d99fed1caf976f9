import { useState, type ReactNode } from 'react';
import type { Skill, SkillFileChange, SkillVersion } from '../../client/index.ts';
import { useRead } from '../app/queries.ts';
import { Badge, Diff, diffLines, Disclosure, Loaded, Notice, Segments } from '../ui/index.ts';
import { useStrings } from './strings.ts';

/** What installing the version would change, or all of its files. */
export function VersionFiles({ skill, version }: { skill: Skill; version: SkillVersion }): ReactNode {
  const t = useStrings();
  const [view, setView] = useState<'changes' | 'files'>('changes');
  const installed = skill.installedVersion === version.number ? null : skill.installedVersion;
  const from = (view === 'changes' && installed) || undefined;
  const files = useRead('skills.diff', [skill.id, { from, to: version.number }]);
  return (
    <div className="grid grid-cols-1 gap-1">
      {installed && <Segments label={t.view} options={t.views} value={view} onChange={setView} />}
      <Loaded query={files} empty={<Notice>{t.same}</Notice>}>
        {(all) =>
          all.map((file, index) => <OneFile key={file.path} file={file} compared={Boolean(from)} open={index === 0} />)
        }
      </Loaded>
    </div>
  );
}

function OneFile({ file, compared, open }: { file: SkillFileChange; compared: boolean; open: boolean }): ReactNode {
  const t = useStrings();
  const { path, change, diff } = file;
  const frame = 'max-h-80 rounded-lg border bg-raised';
  const summary = (
    <>
      <code className="truncate text-xs">{path}</code>
      {compared && <Badge>{t.changes[change]}</Badge>}
    </>
  );
  return (
    <Disclosure summary={summary} open={open}>
      {diff === null && <Notice>{t.notShown}</Notice>}
      {diff !== null && compared && <Diff patch={diff} className={frame} />}
      {diff !== null && !compared && (
        <pre tabIndex={0} className={`${frame} overflow-auto p-3 font-mono text-xs/5 whitespace-pre-wrap text-soft`}>
          {diffLines(diff)
            .filter((line) => line.startsWith('+'))
            .map((line) => line.slice(1))
            .join('\n')}
        </pre>
      )}
    </Disclosure>
  );
}
