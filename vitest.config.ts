import { defineConfig } from 'vitest/config';
import { SlowFirstSequencer } from './tests/support/sequencer.ts';
import { SkipReporter } from './tests/support/skip-reporter.ts';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    globalSetup: ['tests/support/global-setup.ts'],
    reporters: ['default', new SkipReporter()],
    testTimeout: 120_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
    sequence: { sequencer: SlowFirstSequencer },
    expect: { poll: { timeout: 30_000, interval: 50 } },
  },
});
