import type { ErrorCode } from '../../contracts/errors.ts';

/** A failure whose message is written for the person, or the model, that caused it. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export class RateLimited extends Refusal {
  readonly retryAfterSeconds: number;

  constructor(message: string, retryAfterSeconds: number) {
    super('rate_limited', message);
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

/** The same answer for what does not exist and what the asker may not see, so that ids reveal nothing. */
export function notFound(kind: string, id: string): Refusal {
  return new Refusal('not_found', `There is no ${kind} ${id} that you can see.`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system, Postgres or S3 error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

const NETWORK_CODES = /^(ECONN|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|ENOTFOUND|EAI_AGAIN)/;
// Connection lost, rolled back for a deadlock, out of resources, shutting down or starting up.
const POSTGRES_CODES = /^(08|40|53|57P)\w+$/;
const S3_CODES = /^(SlowDown|ServiceUnavailable|InternalError|RequestTimeout|XMinioServerNotInitialized)/;
// `pg` gives these no code.
const POSTGRES_MESSAGES = /Connection terminated|is not queryable|timeout exceeded when trying to connect/;
// Deadline exceeded, resource exhausted, unavailable.
const GRPC_CODES: unknown[] = [4, 8, 14];

function isGrpcOutage(error: Error): boolean {
  return 'metadata' in error && 'code' in error && GRPC_CODES.includes(error.code);
}

/** Whether a service that we depend on is away, so that the same work will succeed later. */
export function isOutage(error: unknown): boolean {
  if (error instanceof Refusal) return error.code === 'unavailable';
  if (!(error instanceof Error)) return false;
  const code = codeOf(error) ?? '';
  return (
    [NETWORK_CODES, POSTGRES_CODES, S3_CODES].some((codes) => codes.test(code)) ||
    POSTGRES_MESSAGES.test(error.message) ||
    isGrpcOutage(error) ||
    isOutage(error.cause)
  );
}

/** For `.catch`: a refusal is an answer, which `handle` gets. An outage or a fault is thrown on. */
export function onRefusal<T>(handle: (refusal: Refusal) => T): (error: unknown) => T {
  return (error) => {
    if (!(error instanceof Refusal) || isOutage(error)) throw error;
    return handle(error);
  };
}

/** Whether a unique index of Postgres refused the row. */
export function isDuplicate(error: unknown): boolean {
  return codeOf(error) === '23505';
}
