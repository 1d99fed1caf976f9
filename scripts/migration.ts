// `npm run migration -- add-topics`: writes the next migration, from how the entities differ from the migrated schema.
import { execFileSync } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { EXIT } from '../cli/exit.ts';
import { print, report } from '../cli/output.ts';
import { createHome } from '../cli/stack/home.ts';
import { startService, stopService } from '../cli/stack/service.ts';
import { postgres } from '../cli/stack/services/postgres.ts';
import { loadConfig, required } from '../core/platform/config.ts';
import { migrate, openOrm } from '../core/platform/migrate.ts';
import { packageRoot } from '../launcher/paths.js';
import { ensurePrograms } from '../launcher/programs.js';
import { migrations } from '../migrations/index.ts';
import { allEntities } from './entities.ts';

/** Measured on a Postgres of its own, so that no installation is touched. */
async function schemaDifference(): Promise<string> {
  const home = await mkdtemp(join(tmpdir(), 'perdure-migration-'));
  try {
    createHome(home);
    const { provides } = await startService(home, postgres(home, await ensurePrograms('services', report)));
    const url = required(loadConfig(provides), 'DATABASE_URL');
    await migrate(url);
    const orm = await openOrm(url, await allEntities());
    return (await orm.schema.getUpdateSchemaSQL({ wrap: false }).finally(() => orm.close())).trim();
  } finally {
    await stopService(home, 'postgres');
    await rm(home, { recursive: true, force: true });
  }
}

async function writeMigration(title: string, sql: string): Promise<string> {
  const name = `${String(migrations.length + 1).padStart(4, '0')}-${title}`;
  const className = title.replace(/(?:^|-)(\w)/g, (_match, letter: string) => letter.toUpperCase());
  const [path, index] = [join(packageRoot, `migrations/${name}.ts`), join(packageRoot, 'migrations/index.ts')];
  const source = `import { Migration } from '@mikro-orm/migrations';

export class ${className} extends Migration {
  override up(): void {
    this.addSql(CHANGES);
  }
}

const CHANGES = \`
${sql.replace(/[\\`]|\$\{/g, '\\$&')}
\`;
`;
  await writeFile(path, source, { flag: 'wx' });
  const list = (await readFile(index, 'utf8')).replace(/,?\s*\];\s*$/, `, { name: '${name}', class: ${className} }];`);
  await writeFile(index, `import { ${className} } from './${name}.ts';\n${list}`);
  execFileSync(join(packageRoot, 'node_modules/.bin/oxfmt'), [path, index]);
  return path;
}

const title = process.argv[2] ?? '';
if (!/^[a-z][a-z0-9]*(-[a-z0-9]+)*$/.test(title)) {
  report('Name the migration in lower case with hyphens: npm run migration -- add-topics');
  process.exit(EXIT.usage);
}
const difference = await schemaDifference();
if (difference)
  print(`Wrote ${await writeMigration(title, difference)}. Read it: a rename may appear as a drop and an add.`);
else print('The migrations already give the schema that the entities declare.');
