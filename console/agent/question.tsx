import type { ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useChat } from '../chat/context.ts';
import type { CallEntry } from '../chat/log/timeline.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { Button, Form, Input, SteadyFieldset } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export function Question({ entry: { id: callId, runId, call, question, result } }: { entry: CallEntry }): ReactNode {
  const t = useStrings();
  const { readOnly } = useChat();
  const answer = useAction((text: string) => client.runs.answer(runId, { callId, text }));
  const choices = question?.choices ?? [];
  return (
    <div className="my-2 grid grid-cols-1 gap-3 rounded-xl border bg-raised p-4">
      <Markdown text={question?.question ?? call.title} />
      {result && <p className="border-s-2 ps-3 wrap-anywhere whitespace-pre-wrap text-soft">{result.text}</p>}
      {!result && !readOnly && (
        <SteadyFieldset disabled={answer.isPending || answer.isSuccess} className="grid min-w-0 gap-2">
          <div className="flex flex-wrap gap-2 empty:hidden">
            {choices.map((choice, index) => (
              <Button
                key={index}
                onClick={() => answer.mutate(choice)}
                className="h-auto! min-h-9 max-w-full py-1.5 text-start whitespace-normal!"
              >
                {choice}
              </Button>
            ))}
          </div>
          <Form onSubmit={(text) => answer.mutate(text('answer'))} className="flex gap-2">
            <Input
              name="answer"
              required
              autoComplete="off"
              aria-label={t.yourAnswer}
              placeholder={choices.length > 0 ? t.ownAnswer : t.yourAnswer}
            />
            <Button type="submit" variant="primary">
              {t.answer}
            </Button>
          </Form>
        </SteadyFieldset>
      )}
    </div>
  );
}
