// node scripts/test.ts TIERS [vitest's arguments]
import { parseCLI } from 'vitest/node';
import { report } from '../cli/output.ts';
import { NO_PROVIDER } from '../core/models/environment.ts';
import { runToEnd } from '../launcher/child.js';
import { ensurePrograms } from '../launcher/programs.js';

// Here, so that no download counts against a test's time limit.
await ensurePrograms('services', report);

// A developer's own settings must not point a test at their installation, database or paid model.
const OWN_SETTINGS = /^(PERDURE_(?!CACHE$|TEST_)|OPENAI_|ANTHROPIC_|TEMPORAL_|S3_|DATABASE_URL$)/;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OWN_SETTINGS.test(name)));
const [tiers, ...args] = process.argv.slice(2);
// A file that is asked for by name runs whatever its tier.
const isNamed = parseCLI(['vitest', 'run', ...args]).filter.length > 0;
const chosen = { PERDURE_TEST_TIERS: isNamed ? '' : tiers };
process.exitCode = await runToEnd('vitest', ['run', ...args], { env: { ...env, ...NO_PROVIDER, ...chosen } });
