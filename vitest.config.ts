import { defineConfig } from 'vitest/config';
import { SMALLEST_WHISPER } from './tests/support/media.ts';
import { SlowFirstSequencer } from './tests/support/sequencer.ts';
import { SkipReporter } from './tests/support/skip-reporter.ts';
import { filesOf, type Tier } from './tests/support/tiers.ts';

const tiers = (process.env.PERDURE_TEST_TIERS || 'quick,product,long').split(',') as Tier[];

export default defineConfig({
  test: {
    include: filesOf(tiers),
    globalSetup: ['tests/support/global-setup.ts'],
    reporters: ['default', new SkipReporter()],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // One more than two cores, since much of a test is waiting.
    maxWorkers: 3,
    // Loading the packages anew would cost each file a second or two.
    isolate: false,
    unstubEnvs: true,
    env: { PERDURE_SPEECH_MODEL: SMALLEST_WHISPER },
    sequence: { sequencer: SlowFirstSequencer },
    expect: { poll: { timeout: 30_000, interval: 50 } },
  },
});
