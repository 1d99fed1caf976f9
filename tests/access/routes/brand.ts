import { createClient } from '../../../client/index.ts';
import { png } from '../../brand/files.ts';
import { inOwnWorkspace, OUTSIDERS } from '../callers.ts';
import type { Expectations } from '../world.ts';

export default {
  getBrand: { allows: inOwnWorkspace('viewer') },
  changeBrand: { allows: inOwnWorkspace('admin'), request: () => ({ body: { theme: 'ledger' } }) },
  uploadBrandFile: {
    allows: inOwnWorkspace('admin'),
    request: () => ({ query: { kind: 'logo', name: 'logo.png' }, body: new Blob([png()]) }),
  },
  downloadBrandFile: {
    allows: inOwnWorkspace('viewer'),
    async request({ stack, callers }) {
      for (const caller of ['owner', ...OUTSIDERS] as const) {
        const client = createClient({ url: stack.url, headers: callers[caller].headers });
        await client.settings.setBrand({
          logo: await client.brandFiles.upload(png(), { kind: 'logo', name: 'a.png' }),
        });
      }
      return { params: { kind: 'logo' } };
    },
  },
} satisfies Expectations;
