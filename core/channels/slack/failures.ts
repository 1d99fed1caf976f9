import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError } from '@slack/web-api';
import { rootCause } from '../../models/http.ts';
import { PlatformError, type FailureKind } from '../adapter.ts';

const KINDS: [FailureKind, RegExp][] = [
  ['account', /^(invalid_auth|not_authed|account_inactive|token_revoked|token_expired|not_allowed_token_type)$/],
  ['busy', /^(ratelimited|rate_limited|internal_error|fatal_error|service_unavailable|request_timeout)$/],
  ['content', /^(invalid_blocks|invalid_blocks_format|msg_blocks_too_long|msg_too_long|no_text)$/],
  ['missing', /^(message_not_found|edit_window_closed|cant_update_message)$/],
];

/** Rethrows what the SDK threw, in our terms. */
export function explain(error: unknown): never {
  if (error instanceof PlatformError) throw error;
  if (error instanceof WebAPIRateLimitedError) {
    throw new PlatformError('busy', 'Slack asks for fewer requests.', error.retryAfter);
  }
  if (error instanceof WebAPIHTTPError) throw fromStatus(error.statusCode);
  if (!(error instanceof WebAPIPlatformError))
    throw new PlatformError('busy', `Slack was not reached: ${rootCause(error)}`);

  const { error: code, needed } = error.data as { error: string; needed?: string };
  // The SDK gives a body that is not JSON as the code.
  if (!/^\w{1,100}$/.test(code)) throw new PlatformError('busy', "The server's answer is not one of Slack's.");
  const kind = KINDS.find(([, codes]) => codes.test(code))?.[0] ?? 'refused';
  if (kind === 'account') throw new PlatformError(kind, `Slack refused a token (${code}). Set both tokens again.`);
  const advice = needed ? ` Add the scope ${needed} to the app, and reinstall it.` : '';
  throw new PlatformError(kind, `Slack answered ${code}.${advice}`);
}

export function fromStatus(status: number): PlatformError {
  return new PlatformError(status >= 500 || status === 429 ? 'busy' : 'refused', `Slack answered HTTP ${status}.`);
}
