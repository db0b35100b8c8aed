import { useEffect, useState } from "preact/hooks";
import type { ResponseOf } from "../../../routes.ts";
import { ask, type Reply } from "../../ask-server.ts";
import { useMessages } from "../../messages/language.ts";
import { Refused } from "../../parts/states.tsx";
import { Time } from "../../parts/text.tsx";

/** Rehearsals are asked for one at a time, or a long inbox would fill the server's room for requests. */
let queue: Promise<void> = Promise.resolve();

/** What the guard that waits on a memory would have stopped in past sessions. It asks once. */
export function GuardRehearsal({ id }: { id: string }) {
  const t = useMessages();
  const [reply, setReply] = useState<Reply<ResponseOf<"guard/rehearse">>>();
  useEffect(() => {
    const controller = new AbortController();
    queue = queue.then(async () => {
      const answer = await ask("guard/rehearse", { id }, controller.signal);
      if (!controller.signal.aborted) setReply(answer);
    });
    return () => controller.abort();
  }, [id]);

  if (!reply) return <p class="muted">{t.rule.rehearsing}</p>;
  const rehearsal = reply.data?.rehearsal;
  if (!rehearsal) return <Refused failure={reply.failure} />;
  return (
    <>
      <p>{t.rule.rehearsed(rehearsal)}</p>
      {rehearsal.examples.map(({ agent, at, call }) => (
        <p key={call} class="meta">
          <code>{call}</code>
          <span>{agent}</span>
          {at && <Time at={at} />}
        </p>
      ))}
    </>
  );
}
