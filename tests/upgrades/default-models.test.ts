import * as fc from 'fast-check';
import { sql } from 'kysely';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { allowedOffers, chainFor, findOffer, loadCatalog } from '../../core/models/catalog.ts';
import { openDatabase } from '../../core/platform/database.ts';
import { migrate, openOrm } from '../../core/platform/migrate.ts';
import { createDatabase } from '../support/services.ts';

const organization = fc.record({
  providers: fc.shuffledSubarray(['a', 'b', 'ab']),
  models: fc.shuffledSubarray(['x_1', 'xy1', 'X%'], { minLength: 1 }),
  routing: fc.record(
    {
      default: fc.constantFrom('b', 'ab/xy1', 'gone'),
      allowed: fc.shuffledSubarray(['default', 'd*', 'a/*', 'b*', '*/x_1', '*%', 'a'], { minLength: 1, maxLength: 4 }),
    },
    { requiredKeys: [] },
  ),
});

test('every workspace keeps the model that it used before a default had to be chosen', async () => {
  const url = await createDatabase({ migrated: false });
  const orm = await openOrm(url);
  await orm.migrator.up({ to: '0001-initial-schema' }).finally(() => orm.close());
  const db = openDatabase(url, pino({ level: 'silent' }));
  await using _closing = { [Symbol.asyncDispose]: () => db.destroy() };
  const samples = await fc.sample(organization, { seed: 18, numRuns: 120 });
  for (const [index, { providers, models, routing }] of samples.entries()) {
    const [id, listed] = [String(index), JSON.stringify(models.map((name) => ({ name })))];
    const organizationId = `org_${id}`;
    await sql`with o as (insert into organizations (id, name) values (${organizationId}, '')),
      w as (insert into workspaces (id, organization_id, name) values (${id}, ${organizationId}, '')),
      r as (insert into model_routings (workspace_id, routing) values (${id}, ${JSON.stringify(routing)}::text::jsonb))
      insert into model_providers (id, organization_id, name, format, base_url, models)
      select ${id}::text || '-' || place, ${organizationId}, name, 'chat', '', ${listed}::text::jsonb
      from unnest(${providers}::text[]) with ordinality as given (name, place)`.execute(db);
  }

  await migrate(url);
  for (const [index, sample] of samples.entries()) {
    const catalog = await loadCatalog(db, String(index));
    const offers = allowedOffers(catalog);
    const before = findOffer(offers, sample.routing.default) ?? offers[0];
    expect(chainFor(catalog, [])[0]?.ref, JSON.stringify(sample)).toBe(before?.ref);
  }
});
