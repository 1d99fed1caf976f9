import { openThrowaways, type UseThrowaway } from '../../core/sandboxes/throwaway.ts';
import { openSandboxes } from './sandbox.ts';
import { test as base } from './services.ts';

/** The services' `test`, with a worker's way to a throwaway sandbox. */
export const test = base.extend<{ $file: { sandboxes: { throwaway: UseThrowaway } } }>({
  sandboxes: [
    async ({}, use) => {
      const sandboxes = await openSandboxes();
      await use({ throwaway: openThrowaways(sandboxes.backend).use });
      await sandboxes.close();
    },
    { scope: 'file' },
  ],
});
