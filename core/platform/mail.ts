import type { Config } from './config.ts';
import { codeOf, messageOf, Refusal } from './errors.ts';

export interface Mail {
  to: string[];
  subject: string;
  text: string;
}

export type SendMail = (mail: Mail) => Promise<void>;

/** Undefined where no mail server is set. Rejects only if trying again may help. */
export async function openMail({ SMTP_URL, SMTP_FROM }: Config): Promise<SendMail | undefined> {
  if (!SMTP_URL) return undefined;
  const { createTransport } = await import('nodemailer');
  const transport = createTransport(SMTP_URL, { from: SMTP_FROM });
  return async (mail) => {
    await transport.sendMail(mail).catch((cause: unknown) => {
      const { responseCode = 0 } = cause as { responseCode?: number };
      if (codeOf(cause) === 'EENVELOPE' && responseCode >= 500) return;
      throw new Refusal('unavailable', `The mail server did not take the email: ${messageOf(cause)}`, { cause });
    });
  };
}
