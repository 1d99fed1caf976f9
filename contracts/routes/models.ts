import { z } from 'zod';
import { withSeen } from '../common.ts';
import { ChangeModelFacts, ModelFacts } from '../model-facts.ts';
import {
  AddedModelProvider,
  AddModelProvider,
  ChangeModelProvider,
  DefaultModel,
  ModelChoice,
  ModelInForce,
  ModelOutage,
  ModelProvider,
  OfferedModel,
  ProviderModel,
  ProviderPreset,
  ProviderTrial,
  ResumedRuns,
  TestProvider,
} from '../models.ts';
import { route } from '../route.ts';

export const models = {
  inForce: route('GET /model', {
    id: 'getModelInForce',
    summary: 'Get the model that serves this workspace',
    returns: ModelInForce,
  }),
  list: route('GET /models', {
    id: 'listModels',
    summary: "List the organization's models, and whether this workspace may use each",
    returns: z.array(OfferedModel),
  }),
  facts: route('GET /model-facts', {
    id: 'listModelFacts',
    summary: "List each model's window, output limit, abilities and price, with where each came from",
    returns: z.array(ModelFacts),
  }),
  changeFacts: route('PATCH /model-facts', {
    id: 'changeModelFacts',
    summary: "Override a model's window, output limit or abilities, or reset them",
    body: withSeen(ChangeModelFacts),
    returns: ModelFacts,
  }),
  choice: route('GET /conversations/:id/model', {
    id: 'getConversationModel',
    summary: "Get a conversation's own choice of model",
    returns: ModelChoice,
  }),
  /** From the conversation's next model call on. `{}` goes back to the workspace's. */
  choose: route('PUT /conversations/:id/model', {
    id: 'setConversationModel',
    summary: "Choose a conversation's model, from its next call on",
    body: withSeen(ModelChoice),
    returns: ModelChoice,
  }),
  presets: route('GET /model-presets', {
    id: 'listModelPresets',
    summary: 'List the addresses of well-known providers',
    returns: z.array(ProviderPreset),
  }),
  /** This and all below are for the organization's admins. */
  providers: route('GET /model-providers', {
    id: 'listModelProviders',
    summary: "List the organization's stored providers",
    returns: z.array(ModelProvider),
  }),
  /** Stored only after it has answered a real call. No run moves to it without `use`. */
  addProvider: route('POST /model-providers', {
    id: 'addModelProvider',
    summary: 'Try a provider with a real call, and store it',
    body: AddModelProvider,
    status: 201,
    returns: AddedModelProvider,
  }),
  /** For every workspace that names none. `default` goes back to the installation's. */
  setDefault: route('PUT /default-model', {
    id: 'setDefaultModel',
    summary: "Choose the model of the organization's workspaces that name none",
    body: DefaultModel,
    positional: 'model',
    returns: DefaultModel,
  }),
  changeProvider: route('PATCH /model-providers/:id', {
    id: 'changeModelProvider',
    summary: "Change a provider's key, models or limit",
    body: withSeen(ChangeModelProvider),
    returns: ModelProvider,
  }),
  testProvider: route('POST /model-providers/:id/test', {
    id: 'testModelProvider',
    summary: 'Try one of its models on a tool call, parallel calls, an image, reasoning and the cache',
    description: "The id `default` stands for the installation's model. It may take up to five minutes.",
    body: TestProvider,
    positional: 'model',
    returns: ProviderTrial,
  }),
  discover: route('GET /model-providers/:id/served', {
    id: 'discoverProviderModels',
    summary: 'Ask a provider which models it serves',
    returns: z.array(ProviderModel),
  }),
  removeProvider: route('DELETE /model-providers/:id', {
    id: 'removeModelProvider',
    summary: 'Delete a stored provider and its key',
  }),
  outages: route('GET /model-outages', {
    id: 'listModelOutages',
    summary: 'Count the runs that failing providers ended, by cause',
    returns: z.array(ModelOutage),
  }),
  resumeAfterOutage: route('POST /model-outages/resume', {
    id: 'resumeAfterModelOutage',
    summary: 'Resume every run that a failing provider ended',
    returns: ResumedRuns,
  }),
};
