import type { Client, Cloud, ModelProvider, ProviderPreset, WireFormat } from '../../client/index.ts';
import { askYesOrNo } from '../ask.ts';
import type { Cli } from '../command.ts';
import { UsageError } from '../exit.ts';
import { formatTable, print, printJson, report } from '../output.ts';
import { readProviderSettings, withProviderSettings, type ProviderOptions } from '../provider-settings.ts';

interface AddOptions extends ProviderOptions {
  url?: string;
  format?: WireFormat;
  model?: string;
  cloud?: Cloud['name'];
  region?: string;
  project?: string;
  use?: boolean;
}

export function addProviderCommands(program: Cli): void {
  const providers = program.sub('providers', "Manage the organization's model providers");
  providers.ls('List the providers', (client) => client.models.providers(), {
    NAME: ({ name }) => name,
    API: ({ format, cloud }) => cloud?.name ?? format,
    ADDRESS: ({ baseUrl }) => baseUrl,
    MODELS: ({ models, defaultModel }) =>
      models.map(({ name }) => (name === defaultModel ? `${name} (the default)` : name)).join(', '),
  });
  withProviderSettings(providers.sub('add', 'Try a provider with a real call, and store it'))
    .argument('<name>', 'a preset such as openai, anthropic, bedrock, vertex or ollama; or any name, with --url')
    .option('--use', "make its model the organization's default")
    .option('--no-use', 'leave the default as it is, without asking')
    .option('--url <address>', 'its base address')
    .choice('--format <api>', 'the API that it speaks', ['chat', 'responses', 'messages'])
    .option('--model <name>', 'its first model')
    .choice('--cloud <name>', 'for one under a name of your own', ['bedrock', 'vertex'])
    .option('--region <region>', "a cloud's region, such as eu-central-1 or global")
    .option('--project <id>', "a Google Cloud project, if it is not the service account's")
    .remote(addProvider);
  providers
    .sub('use', 'Choose the model of every workspace that names none')
    .argument('<name>', "a provider, or `default` for the installation's model")
    .argument('[model]', 'by default, its first')
    .remote(async (client, name: string, model?: string) => use(client, model ? `${name}/${model}` : name));
  withProviderSettings(providers.sub('set', "Change a provider's key, models or limit"))
    .argument('<name>')
    .option('--models <names...>', 'the models to offer')
    .remote(changeProvider);
  providers
    .sub('test', 'Try a model on a tool call, parallel calls, an image, reasoning and the cache')
    .argument('[name]', "a provider, or `default` for the installation's model; by default, the one in force")
    .argument('[model]', 'by default, its first')
    .option('--json', 'print one JSON object')
    .remote(testProvider);
  providers.sub('discover <name>', 'Ask a provider which models it serves').remote(async (client, name: string) => {
    const { id } = await findProvider(client, name);
    const served = await client.models.discover(id);
    for (const model of served) print(model.name);
    if (served.length === 0) report(`${name} lists no models. Name them with \`perdure providers set --models\`.`);
  });
  providers.sub('rm <name>', 'Delete a provider and its key').remote(async (client, name: string) => {
    const { id } = await findProvider(client, name);
    await client.models.removeProvider(id);
    report(`Deleted ${name}. ${await inForce(client)}`);
  });
}

async function addProvider(client: Client, name: string, options: AddOptions): Promise<void> {
  const presets = await client.models.presets();
  // A gateway may be named for the cloud behind it.
  const isGateway = options.url && !options.region && !options.awsKeys && !options.serviceAccount;
  const preset = presets.find((one) => one.name === name && !(one.cloud && isGateway));
  const cloud = cloudOf(options, preset);
  const { url: baseUrl = cloud ? undefined : preset?.baseUrl, format = preset?.format, model } = options;
  if (!baseUrl && !cloud) {
    throw new UsageError(`Give --url, or name a preset: ${presets.map((one) => one.name).join(', ')}.`);
  }
  const settings = await readProviderSettings(options);
  const added = await client.models.addProvider({ name, baseUrl, format, cloud, model, ...settings });
  const ref = `${name}/${added.models[0]?.name}`;
  report(`Stored. Its model is ${ref}.`);
  if (!added.calledTool) report(`${ref} answered, but called no tool. The agent needs a model that does.`);
  if (options.use ?? (added.calledTool && (await askYesOrNo(`Use ${ref} in every workspace that names no model?`))))
    return use(client, ref);
  report(`${await inForce(client)}\nTo make ${ref} the default, run \`perdure providers use ${name}\`.`);
}

function cloudOf({ cloud, region, project }: AddOptions, preset: ProviderPreset | undefined): Cloud | undefined {
  const name = cloud ?? preset?.cloud;
  if (project && name !== 'vertex') throw new UsageError('--project is for Google Vertex.');
  if (!name) {
    if (region) throw new UsageError('--region is for Amazon Bedrock and Google Vertex. Give --cloud too.');
    return undefined;
  }
  if (name === 'vertex') return { name, region: region ?? 'global', project };
  if (!region) throw new UsageError('Give the --region in which you use Amazon Bedrock, such as us-east-1.');
  return { name, region };
}

async function use(client: Client, ref: string): Promise<void> {
  const { model } = await client.models.setDefault(ref);
  report(`The organization's default is ${model}. ${await inForce(client)}`);
}

async function inForce(client: Client): Promise<string> {
  return `This workspace uses ${(await client.models.inForce()).description}.`;
}

async function changeProvider(
  client: Client,
  name: string,
  options: ProviderOptions & { models?: string[] },
): Promise<void> {
  const provider = await findProvider(client, name);
  const models = options.models?.map((model) => provider.models.find((one) => one.name === model) ?? { name: model });
  const changes = { models, ...(await readProviderSettings(options)) };
  const changed = await client.models.changeProvider(provider.id, { ...changes, seen: provider });
  const moved = changed.defaultModel !== provider.defaultModel;
  report(moved ? `Stored. The organization's default is now ${name}/${changed.defaultModel}.` : 'Stored.');
}

async function testProvider(
  client: Client,
  name: string | undefined,
  model: string | undefined,
  options: { json?: boolean },
): Promise<void> {
  const current = name ? undefined : await client.models.inForce();
  const provider = name ?? current?.provider ?? 'default';
  const id = provider === 'default' ? provider : (await findProvider(client, provider)).id;
  report(`Trying ${provider} with up to ten short calls.`);
  const trial = await client.models.testProvider(id, model ?? ((current?.provider && current.model) || undefined));
  if (options.json) printJson(trial);
  else {
    const words = (text: string): string => text.replace('_', ' ');
    print(formatTable(trial.checks.map((check) => [words(check.name), words(check.outcome), check.detail])));
    const { inputTokens, outputTokens } = trial.usage;
    report(
      `${trial.model} read ${inputTokens} tokens and wrote ${outputTokens}. Its first call took ${trial.milliseconds} ms.`,
    );
  }
  if (!trial.calledTool) throw new Error(`${trial.model} answered, but called no tool. The agent needs one that does.`);
}

async function findProvider(client: Client, name: string): Promise<ModelProvider> {
  const provider = (await client.models.providers()).find((one) => one.name === name);
  if (!provider) throw new Error(`There is no provider ${name}. \`perdure providers\` lists them.`);
  return provider;
}
