import { join } from 'node:path';
import { ADDRESSES } from '../client/addresses.ts';
import { packageRoot } from '../launcher/paths.js';

export const ADDRESSES_FILE = join(packageRoot, 'client/addresses.ts');

/** What a build has in the place of that file: its value, without the schemas that it was read from. */
export const ADDRESSES_CODE = `export const ADDRESSES = ${JSON.stringify(ADDRESSES)};\n`;
