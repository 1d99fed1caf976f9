import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { PreviewPath } from '../../contracts/previews.ts';
import { bytesFrame, readFrames } from '../../contracts/terminal-frames.ts';
import { loadConfig } from '../../core/platform/config.ts';
import { findPreviewSite, originOf, previewAt, requirePreviewSite } from '../../core/previews/site.ts';

const SEEDED = { seed: 11, numRuns: 300 };

test("on one machine previews need no setting, and follow the browser's own port", () => {
  expect(findPreviewSite(loadConfig({}))?.pattern).toBe('http://*.localhost:4700');
  expect(findPreviewSite(loadConfig({ PERDURE_HOST: '0.0.0.0' }), 'localhost:8080')).toMatchObject({
    pattern: 'http://*.localhost:8080',
    framers: ['http://127.0.0.1:8080', 'http://localhost:8080'],
  });
});

test('elsewhere they need a wildcard name, and say so', () => {
  const deployed = { PERDURE_PUBLIC_URL: 'https://agent.example.com' };
  expect(() => requirePreviewSite(loadConfig(deployed))).toThrow('PERDURE_PREVIEW_URL');
  expect(() => requirePreviewSite(loadConfig({ PERDURE_HOST: '0.0.0.0' }), '192.0.2.7:4700')).toThrow('at localhost');
  expect(() => loadConfig({ PERDURE_PREVIEW_URL: 'https://agent.example.com:8443' })).toThrow('with a wildcard');

  const site = requirePreviewSite(loadConfig({ ...deployed, PERDURE_PREVIEW_URL: 'https://*.Example.net:443/' }));
  expect(originOf(site, 'prv_1a')).toBe('https://prv-1a.example.net');
  const hosts = [
    'PRV-1A.example.net',
    'prv-1a.example.net:4700',
    'prv-1a.x.example.net',
    'prv-1a.localhost',
    'example.net',
  ];
  expect(hosts.map((host) => previewAt(site, host))).toEqual(['prv_1a', 'prv_1a', undefined, undefined, undefined]);
});

test("no path that is accepted leads out of a preview's origin", async () => {
  const paths = fc
    .string({ unit: fc.constantFrom('/', '\\', '\t', '\n', ' ', '.', '@', ':', 'a') })
    .map((rest) => `/${rest}`);
  await fc.assert(
    fc.property(paths, (path) => !PreviewPath.safeParse(path).success || new URL(path, 'http://own').host === 'own'),
    SEEDED,
  );
});

test("a terminal's frames are read whole however they are cut, and an oversized one is refused", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.uint8Array()), fc.integer({ min: 1, max: 20 }), async (pieces, cut) => {
      const wire = Buffer.concat(pieces.map((piece) => bytesFrame(Buffer.from(piece))));
      const chunks = Array.from({ length: Math.ceil(wire.length / cut) }, (_, at) =>
        wire.subarray(at * cut, (at + 1) * cut),
      );
      const frames = await Readable.from(readFrames(Readable.from(chunks))).toArray();
      expect(frames.map(({ data }) => new Uint8Array(data))).toEqual(pieces);
    }),
    SEEDED,
  );
  await expect(Readable.from(readFrames(Readable.from([Buffer.alloc(5, 255)]))).toArray()).rejects.toThrow('too many');
});
