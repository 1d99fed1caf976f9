import { openAsBlob, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Client } from '../client/index.ts';
import { BrandFileKind } from '../contracts/brand.ts';
import { UsageError } from './exit.ts';
import { checkReadable } from './local-files.ts';

/** Uploads each logo or template that is given as a path, from `folder`, and puts the server's answer in its place. */
export async function withUploadedFiles(client: Client, brand: object, folder = '.'): Promise<object> {
  const uploaded: Record<string, unknown> = { ...brand };
  for (const kind of BrandFileKind.options) {
    const given = uploaded[kind];
    if (typeof given !== 'string') continue;
    const path = resolve(folder, given);
    await checkReadable([path]);
    if (statSync(path).isDirectory()) throw new UsageError(`${given} is a folder. Name the file in it.`);
    uploaded[kind] = await client.brandFiles.upload(await openAsBlob(path), { kind, name: basename(path) });
  }
  return uploaded;
}
