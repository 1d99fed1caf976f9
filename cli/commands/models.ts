import type { Cli } from '../command.ts';
import { report } from '../output.ts';
import { addFactCommands } from './model-facts.ts';

export function addModelCommands(program: Cli): void {
  const models = program.sub('models', 'List the models, and recover from an outage');
  models.ls('List the models', (client) => client.models.list(), {
    MODEL: ({ model }) => model,
    'IN THIS WORKSPACE': ({ isDefault, allowed }) => (isDefault ? 'the default' : allowed ? 'allowed' : 'not allowed'),
  });
  addFactCommands(models);
  models
    .sub('resume-all', 'Resume every run that a failing provider ended')
    .remote(async (client) => report(`Runs resumed: ${(await client.models.resumeAfterOutage()).resumed}.`));
}
