import type { WebQuery } from '../../../contracts/web.ts';

export const MAX_RESULTS = 8;

/** A result as its engine gave it. */
export interface Hit {
  url?: string | null;
  title?: string | null;
  snippet?: string | null;
  date?: string | null;
}

export interface Failure {
  /** The engine's own words. */
  said?: string;
  advice?: string;
  retryAfterSeconds?: number;
}

/** One search service's API. */
export interface Engine {
  name: string;
  request(query: WebQuery): Request;
  /** Of a successful answer. It may throw if that has another form. */
  hits(body: string): Hit[];
  /** Of any other answer, whatever its form. */
  failure(status: number, body: string): Failure;
}

export const CHECK_KEY = 'An admin can change the key under Settings > Web search.';
