import { useQuery } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import type { BrandFile, BrandFileKind } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { saveFile } from '../app/files.ts';
import { keyOf, useRead } from '../app/queries.ts';
import { useSave } from '../app/save.ts';
import { useIsAdmin } from '../app/session.tsx';
import {
  BlobImage,
  DeleteButton,
  FileButton,
  IconButton,
  List,
  ListRow,
  Loaded,
  Section,
  SettingForm,
} from '../ui/index.ts';
import { LookFields, lookOf, readLook } from './look.tsx';
import { useStrings } from './strings.ts';

const ACCEPTED = { logo: '.png,.jpg,.jpeg', slidesTemplate: '.pptx,.potx', reportTemplate: '.docx,.dotx' };

export default function BrandPage(): ReactNode {
  const [t, isAdmin] = [useStrings(), useIsAdmin()];
  return (
    <Loaded query={useRead('settings.brand')}>
      {(brand) => (
        <>
          <Section title={t.title} description={t.description}>
            <SettingForm
              label={t.title}
              saved={lookOf(brand)}
              read={readLook}
              send={client.settings.setBrand}
              editable={isAdmin}
            >
              {(shown) => <LookFields shown={shown} editable={isAdmin} />}
            </SettingForm>
          </Section>
          <Section title={t.files} description={t.filesDescription}>
            <List>
              {(Object.keys(ACCEPTED) as BrandFileKind[]).map((kind) => (
                <FileRow key={kind} kind={kind} file={brand[kind]} editable={isAdmin} />
              ))}
            </List>
          </Section>
        </>
      )}
    </Loaded>
  );
}

function FileRow({
  kind,
  file,
  editable,
}: {
  kind: BrandFileKind;
  file: BrandFile | null;
  editable: boolean;
}): ReactNode {
  const t = useStrings();
  const save = useSave<object>(client.settings.setBrand, { done: t.saved, quiet: true });
  const change = (next: BrandFile | null) => save.mutateAsync({ seen: { [kind]: file }, mine: { [kind]: next } });
  const upload = useAction(
    async (chosen: File) => change(await client.brandFiles.upload(chosen, { kind, name: chosen.name })),
    { quiet: true },
  );
  const download = useAction((name: string) => saveFile(client.brandFiles.download(kind), name));
  const refusal = upload.error && (
    <span role="alert" className="block text-danger">
      {upload.error.message}
    </span>
  );
  return (
    <ListRow
      title={t.kinds[kind]}
      detail={
        <>
          {file?.name ?? t.wanted[kind]}
          {refusal}
        </>
      }
    >
      {file && kind === 'logo' && <LogoPicture file={file} />}
      {file && (
        <IconButton icon={Download} size="sm" label={t.get(file.name)} onClick={() => download.mutate(file.name)} />
      )}
      {file && editable && (
        <DeleteButton
          title={t.removeFile(file.name)}
          description={t.removal}
          action={t.remove}
          onConfirm={() => change(null)}
        />
      )}
      {editable && (
        <FileButton
          size="sm"
          label={file ? t.replace : t.choose}
          accept={ACCEPTED[kind]}
          busy={upload.isPending}
          onChoose={([chosen]) => chosen && upload.mutate(chosen)}
        />
      )}
    </ListRow>
  );
}

function LogoPicture({ file }: { file: BrandFile }): ReactNode {
  const { data } = useQuery({
    queryKey: keyOf('brandFiles.download', file.sha256),
    queryFn: async () => (await client.brandFiles.download('logo')).blob(),
    staleTime: 'static',
  });
  return (
    data && <BlobImage blob={data} alt="" className="h-10 max-w-36 rounded-md border bg-[#fff] object-contain p-2" />
  );
}
