import { AddPreview } from '../../contracts/previews.ts';
import type { Services } from '../platform/services.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { untilListening } from './ports.ts';
import { storePreview } from './previews.ts';
import { requirePreviewSite } from './site.ts';

export const createShowPreview = ({ config, db }: Pick<Services, 'config' | 'db'>): Tool =>
  defineTool({
    name: 'show_preview',
    description:
      'Show the person a web server that runs in the sandbox, live. Start it first, in the background. They cannot open localhost themselves. Its pages should use relative addresses and this one port.',
    input: AddPreview,
    leadOnly: true,
    effect: 'reads',
    title: ({ port }) => `Show port ${port}`,
    async run(wanted, { sandbox, caller, signal }) {
      requirePreviewSite(config);
      await untilListening(sandbox.connection, wanted.port, signal);
      const preview = await storePreview(db, caller, wanted);
      const text = `The person can now see port ${preview.port}. It lasts while the server runs, and reloads if the server makes it.`;
      return { text, view: { kind: 'preview', preview } };
    },
  });
