import type { ModelInForce } from '../../client/index.ts';
import { useRead } from '../app/queries.ts';

export function useModelInForce(): ModelInForce | undefined {
  return useRead('models.inForce').data;
}

export function nameOf({ provider, model, host }: ModelInForce): string {
  return provider ? `${provider}/${model}` : (model ?? host ?? '');
}
