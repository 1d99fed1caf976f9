import { AddPreview } from '../../contracts/previews.ts';
import { defineTool } from './tool.ts';

export const showPreview = defineTool({
  name: 'show_preview',
  description:
    'Show the person a web server that runs in the sandbox, live. Start it first, in the background. They cannot open localhost themselves. Its pages should use relative addresses and this one port.',
  input: AddPreview,
  leadOnly: true,
  effect: 'reads',
  title: ({ port }) => `Show port ${port}`,
  async run(wanted, context) {
    const preview = await context.showPreview(wanted);
    const text = `The person can now see port ${preview.port}. It lasts while the server runs, and reloads if the server makes it.`;
    return { text, view: { kind: 'preview', preview } };
  },
});
