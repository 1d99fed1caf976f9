import { LRUCache } from 'lru-cache';
import type { Usage } from '../../contracts/messages.ts';
import type { Effort, ModelChoice } from '../../contracts/models.ts';
import type { UsageOutcome, UsagePurpose } from '../../contracts/usage.ts';
import { newId } from '../platform/ids.ts';
import { observe, type Tokens } from '../platform/observations.ts';
import type { Services } from '../platform/services.ts';
import { raiseAlert } from '../usage/alerts.ts';
import { findBudgetStatuses, isReached } from '../usage/budgets.ts';
import { recordUsage, withLikelyCacheHits, type NewUsage, type Spender } from '../usage/record.ts';
import { wouldEscapeBudget } from '../usage/unpriced.ts';
import { chainFor, INSTALLATION, loadCatalog, type Catalog, type Offer } from './catalog.ts';
import { addressOf, connectTo } from './connect.ts';
import { createFactFinder, type KnownModel } from './facts/finder.ts';
import { fitRequest, roomIn } from './facts/fit.ts';
import { ModelError } from './model.ts';
import type { Model, ModelReply, ModelRequest, ModelServer, ReplyOptions } from './model.ts';
import { takeTurn } from './turns.ts';

export interface ModelCall extends Spender {
  purpose: Exclude<UsagePurpose, 'test'>;
  /** The conversation's and its role's, the more specific first. */
  choices?: (ModelChoice | null | undefined)[];
  /** The lead's, which a helper takes if the workspace names no model for helpers. */
  inherited?: ModelChoice;
}

export type MeteredReply = ModelReply & { record: NewUsage };

/** One model, ready to be called for one spender. */
export interface RoutedModel {
  ref: string;
  readonly name: string;
  /** What a conversation may use of the window. */
  readonly contextTokens: number;
  readonly small: boolean;
  /** Known to take no images. */
  readonly blind: boolean;
  /** One attempt. A failure's usage is recorded here; a reply's is the caller's to record, in the reply's commit. */
  reply(request: ModelRequest, options: ReplyOptions): Promise<MeteredReply>;
  /** Missing if the model has no cache to warm. Records no usage. */
  warm?: (request: ModelRequest) => Promise<void>;
  /** Tells the organization's admins, once an hour at most. */
  reportOutage(error: ModelError): Promise<void>;
}

/** The one way to a model: it routes, keeps to providers' limits, and accounts for every call. */
export interface Gateway {
  /** The chosen model and then its fallbacks. Budgets are the caller's to check. */
  route(call: ModelCall): Promise<[RoutedModel, ...RoutedModel[]]>;
  /** A side call, with fallbacks and its usage recorded. Undefined if a budget does not allow it. */
  ask(call: ModelCall, request: ModelRequest, signal: AbortSignal): Promise<ModelReply | undefined>;
}

type Deps = Pick<Services, 'db' | 'config' | 'log'>;

/** After these, a server may have been restarted with another model or window. */
const OUTDATING_CODES = ['model_unknown', 'model_context_overflow'];

export function createGateway(deps: Deps, installed: Model): Gateway {
  const { db } = deps;
  const servers = new LRUCache<string, ModelServer>({ max: 200 });
  const finder = createFactFinder(deps, installed);

  function modelOf({ stored }: Offer, { workspaceId }: Spender): Omit<Model, 'contextTokens' | 'small'> {
    if (!stored) return installed;
    const { provider, model } = stored;
    const { id: providerId, maxRequests } = provider;
    return {
      name: model.name,
      async reply(request, options) {
        // For each model, since a server remembers the quirks of the one that it has met.
        const key = JSON.stringify([providerId, provider.encryptedKey, model.name]);
        const server = servers.get(key) ?? (await connectTo(deps, addressOf(deps, provider)));
        servers.set(key, server);
        await using _turn = maxRequests ? await takeTurn(db, { providerId, workspaceId, maxRequests }, options) : null;
        return await server.reply(model.name, request, options);
      },
    };
  }

  async function bind(
    offer: Offer,
    call: ModelCall,
    catalog: Catalog,
    effort: Effort | undefined,
  ): Promise<RoutedModel> {
    const model = modelOf(offer, call);
    let known = await finder.of(offer);
    const { choices: _choices, inherited: _inherited, ...spender } = call;
    const entry = (outcome: UsageOutcome, usage: Usage): NewUsage => ({
      ...spender,
      id: newId('use'),
      model: known.model,
      price: known.facts.price?.value,
      outcome,
      usage,
    });
    const report = (startedAt: Date, outcome: { tokens?: Tokens; errorCode?: string }): void =>
      observe({
        operation: 'chat',
        provider: offer.stored?.provider.name ?? INSTALLATION,
        model: model.name,
        purpose: call.purpose,
        workspaceId: call.workspaceId,
        conversationId: call.conversationId,
        rootRunId: call.runId,
        runId: call.helperRunId ?? call.runId,
        startedAt,
        ...outcome,
      });

    /** Throws a ModelError for a model that cannot serve this request, or may not. */
    async function admit(request: ModelRequest, signal: AbortSignal): Promise<ModelRequest> {
      // A server that was down has yet to say which model it serves, and may list its price.
      if (known.model === INSTALLATION) {
        await model.identify?.(signal);
        known = await finder.afresh(offer);
      }
      if (!known.facts.price && (await wouldEscapeBudget(db, call.workspaceId, known.model))) {
        if (known.listFailure) known = await finder.afresh(offer);
        if (!known.facts.price) throw unpriced(known);
      }
      signal.throwIfAborted();
      return fitRequest({ ...request, effort }, known.model, known.facts);
    }

    return {
      ref: offer.ref,
      get name() {
        return model.name;
      },
      contextTokens: roomIn(known.facts),
      small: known.facts.small.value,
      blind: known.facts.images?.value === false,
      warm:
        model.warm && (async (request) => model.warm?.(fitRequest({ ...request, effort }, known.model, known.facts))),
      async reply(request, options) {
        const startedAt = new Date();
        let stopped: Usage | undefined;
        try {
          const onStopped = (usage: Usage): void => void (stopped = usage);
          const admitted = await admit(request, options.signal);
          const reply = await model.reply(admitted, { ...options, onStopped });
          if (effort && !admitted.effort) reply.effortIgnored = true;
          report(startedAt, { tokens: reply.usage });
          return { ...reply, record: entry('used', reply.usage) };
        } catch (error) {
          const { code, usage } = error instanceof ModelError ? error : { code: 'interrupted', usage: undefined };
          report(startedAt, { tokens: usage ?? stopped, errorCode: code });
          if (OUTDATING_CODES.includes(code)) finder.forget(offer);
          if (usage) await recordUsage(db, entry('failed', usage));
          else if (stopped) await recordUsage(db, await withLikelyCacheHits(db, entry('stopped', stopped)));
          throw error;
        }
      },
      reportOutage: ({ code, message }) =>
        raiseAlert(db, [catalog.organizationId, offer.ref, code, Math.floor(Date.now() / 3_600_000)], {
          workspaceId: call.workspaceId,
          audience: 'organization',
          subject: `The model ${offer.ref} ${code === 'model_unpriced' ? 'needs a price' : 'is failing'}`,
          text: `${message}\n\nOnce that is mended, "Resume all" continues every run that it ended.`,
          consolePath: '/settings/models',
        }),
    };
  }

  async function route(call: ModelCall): Promise<[RoutedModel, ...RoutedModel[]]> {
    const catalog = await loadCatalog(db, call.workspaceId);
    const { routing } = catalog;
    const { purpose, inherited, choices = [] } = call;
    const wishes = [
      { model: purpose === 'step' ? undefined : routing[purpose] },
      ...choices,
      { model: call.helperRunId && routing.helper },
      inherited,
      { effort: routing.effort },
    ];
    const effort = purpose === 'step' ? wishes.find((wish) => wish?.effort)?.effort : undefined;
    const chain = chainFor(
      catalog,
      wishes.map((wish) => wish?.model),
    );
    const [first, ...rest] = await Promise.all(chain.map((offer) => bind(offer, call, catalog, effort)));
    if (first) return [first, ...rest];
    throw new ModelError('model_not_available', 'This workspace may use no model. Allow one under Settings > Models.');
  }

  return {
    route,
    async ask(call, request, signal) {
      // A summary is part of a step, whose budgets have just been checked.
      if (call.purpose !== 'summary' && (await findBudgetStatuses(db, call)).some(isReached)) return undefined;
      const background = call.purpose === 'title' || call.purpose === 'memory';
      let failure: ModelError | undefined;
      for (const model of await route(call)) {
        try {
          const { record, ...reply } = await model.reply(request, { signal, background });
          await recordUsage(db, record);
          return reply;
        } catch (error) {
          if (!(error instanceof ModelError && error.outage)) throw error;
          if (error.code === 'model_unpriced') await model.reportOutage(error);
          if (!failure || failure.code === 'model_unpriced') failure = error;
        }
      }
      if (background && failure?.code === 'model_unpriced') return undefined;
      throw failure;
    },
  };
}

function unpriced({ model, listFailure }: KnownModel): ModelError {
  if (listFailure) {
    const problem = `A budget in dollars needs the price of ${model}, from that server's list or from an admin.`;
    return new ModelError(listFailure.code, `${listFailure.message} ${problem}`);
  }
  const command = `perdure prices set ${model} --input DOLLARS --output DOLLARS`;
  const advice = `An admin of the organization can set one, which may be 0, under Settings > Usage or with \`${command}\`.`;
  const problem = `The model ${model} has no price, so a budget in dollars could not limit it.`;
  return new ModelError('model_unpriced', `${problem} ${advice} Then resume the run.`);
}
