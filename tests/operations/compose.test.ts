import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { DYNAMIC_CONFIG } from '../../cli/stack/services/temporal.ts';
import { packageRoot } from '../../launcher/paths.js';

const read = (path: string) => parse(readFileSync(join(packageRoot, path), 'utf8'), { merge: true });
const services = Object.entries<Record<string, unknown>>(read('docker-compose.yml').services);

test('only the console is published, and on loopback unless asked', () => {
  const published = services.flatMap(([name, { ports }]) => (ports ? [[name, ports]] : []));
  expect(published).toEqual([['perdure', [expect.stringMatching(/^\$\{PERDURE_PUBLISH_ON:-127\.0\.0\.1\}:/)]]]);
});

test.for(services)('%s is built here or pinned, and is watched if it keeps running', ([, service]) => {
  if (!service.build) expect(service.image).toMatch(/:(RELEASE\.|\d+\.\d+\.\d+)/);
  expect('healthcheck' in service).toBe('restart' in service);
});

test('Temporal is tuned as the embedded one is', () => {
  const { 'frontend.httpAllowedHosts': _loopbackOnly, ...shared } = DYNAMIC_CONFIG;
  const expected = Object.entries(shared).map(([key, value]) => [key, [{ value }]]);
  expect(read('deploy/temporal.yaml')).toEqual(Object.fromEntries(expected));
});
