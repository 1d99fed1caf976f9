import { join } from 'node:path';
import pg from 'pg';
import { inject } from 'vitest';
import { createHome, readJson, writeJson } from '../../cli/stack/home.ts';
import type { Settings } from '../../cli/stack/service.ts';
import { withFileLock } from '../../launcher/lock.js';
import { NO_LOOKUPS } from '../models/local-clouds.ts';
import { TRUSTING } from './authority.ts';
import { installationAt, type Installation } from './installation.ts';
import { createDatabase, nameBucket } from './services.ts';

/** Any number that the product's own advisory locks do not use. */
const TURNS = 7_000_001;

/** The installation that test files share, started unless another file has. The global teardown stops it. */
export async function joinInstallation(): Promise<Installation> {
  const home = join(inject('homesFolder'), 'shared-installation');
  const record = join(home, 'settings.json');
  createHome(home);
  return withFileLock(`${record}.lock`, async () => {
    const known = readJson<Settings>(record);
    if (known) return installationAt(home, known);
    const settings = {
      DATABASE_URL: await createDatabase(),
      ...(await nameBucket()),
      ...TRUSTING,
      ...NO_LOOKUPS,
      // Each organization has a provider of its own, so only a stray call comes here.
      OPENAI_BASE_URL: inject('silentModel'),
      PERDURE_MODEL: 'silent',
    };
    const installation = installationAt(home, settings);
    await installation.up();
    writeJson(record, settings);
    return installation;
  });
}

/** Files use the installation side by side, but a test that kills one of its processes has it to itself. */
export async function takeTurns(databaseUrl: string) {
  const session = new pg.Client(databaseUrl);
  await session.connect();
  const call = (name: string) => session.query(`select pg_advisory_${name}(${TURNS})`);
  let isAlone = false;
  await call('lock_shared');
  return {
    isAlone: () => isAlone,
    async alone() {
      if (isAlone) return;
      await call('unlock_shared');
      await call('lock');
      isAlone = true;
    },
    /** Between tests. Whoever waits to be alone goes first. */
    async giveWay() {
      await call(isAlone ? 'unlock' : 'unlock_shared');
      isAlone = false;
      await call('lock_shared');
    },
    end: () => session.end(),
  };
}
