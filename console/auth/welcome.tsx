import { useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { writeStored } from '../app/storage.ts';
import { useModelInForce } from '../models/in-force.ts';
import { ProviderForm } from '../models/provider-form.tsx';
import { Badge, Button, Page } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export default function Welcome(): ReactNode {
  const t = useStrings();
  const navigate = useNavigate();
  const inForce = useModelInForce();
  function keepEmbedded(): void {
    writeStored('embedded-chosen', true);
    void navigate({ to: '/' });
  }
  return (
    <Page title={t.welcomeTitle} description={t.aboutModels}>
      <div className="grid grid-cols-1 items-start gap-5 lg:grid-cols-[3fr_2fr]">
        <ProviderForm
          use
          onAdded={({ defaultModel }) => (defaultModel ? navigate({ to: '/' }) : keepEmbedded())}
          className="grid gap-4 rounded-2xl border bg-raised p-5 shadow-card"
        />
        {inForce?.source === 'embedded' && (
          <section className="grid justify-items-start gap-3 rounded-2xl border p-5">
            <h2 className="flex items-center gap-2 text-base font-semibold">
              {t.embedded} <Badge tone="warning">{t.small}</Badge>
            </h2>
            <p className="text-soft">
              {t.aboutEmbedded} {inForce.downloadSize && t.download(inForce.downloadSize)}
            </p>
            <Button onClick={keepEmbedded}>{t.useEmbedded}</Button>
          </section>
        )}
      </div>
    </Page>
  );
}
