import { chooseModel, getModelChoice } from '../../core/actions/choose-model.ts';
import { listOutages, resumeAfterOutage } from '../../core/actions/model-outages.ts';
import { setDefaultModel } from '../../core/models/default-model.ts';
import { changeFacts, listFacts } from '../../core/models/facts/entered.ts';
import { createFactFinder, type FactFinder } from '../../core/models/facts/finder.ts';
import { PRESETS } from '../../core/models/presets.ts';
import { describeModelInForce, listModels } from '../../core/models/routing.ts';
import {
  addProvider,
  changeProvider,
  discoverModels,
  listProviders,
  removeProvider,
  testProvider,
} from '../../core/models/stored-providers.ts';
import type { Handlers } from '../routes.ts';

export const models: Handlers<'models'> = (services) => {
  const { db, config, log } = services;
  let made: Promise<FactFinder> | undefined;
  // The API calls no model, so it loads their code only for these routes.
  const finder = (): Promise<FactFinder> =>
    (made ??= import('../../core/models/index.ts').then(({ createModel }) =>
      createFactFinder(services, createModel(config, log)),
    ));

  return {
    inForce: ({ actor }) => describeModelInForce(services, actor, finder),
    list: ({ actor }) => listModels(db, actor),
    facts: async ({ actor }) => listFacts(db, await finder(), actor),
    changeFacts: async ({ actor, body }) => changeFacts(db, await finder(), actor, body),
    choice: ({ actor, params }) => getModelChoice(db, actor, params.id),
    choose: ({ actor, params, body }) => db.transaction().execute((tx) => chooseModel(tx, actor, params.id, body)),
    presets: () => PRESETS,
    providers: ({ actor }) => listProviders(db, actor),
    addProvider: ({ actor, body }) => addProvider(services, actor, body),
    setDefault: ({ actor, body }) => db.transaction().execute((tx) => setDefaultModel(tx, actor, body.model)),
    changeProvider: ({ actor, params, body }) => changeProvider(services, actor, params.id, body),
    testProvider: ({ actor, params, body }) => testProvider(services, actor, params.id, body.model),
    discover: ({ actor, params }) => discoverModels(services, actor, params.id),
    removeProvider: ({ actor, params }) => removeProvider(db, actor, params.id),
    outages: ({ actor }) => listOutages(db, actor),
    resumeAfterOutage: ({ actor }) => resumeAfterOutage(services, actor),
  };
};
