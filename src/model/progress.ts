/** `done` and `total` share a unit, such as memories or bytes. `total` is 0 where a step's length is not known. */
export interface Progress {
  step: string;
  done: number;
  total: number;
}

export type OnProgress = ((progress: Progress) => void) | undefined;

const EVERY = 2000;

/** Announces a step, and gives what to call for each unit of it. `tick` is called each time too, to renew a lock. */
export function startStep(onProgress: OnProgress, step: string, total = 0, tick?: () => void): () => void {
  let done = 0;
  onProgress?.({ step, done, total });
  return () => {
    tick?.();
    if (++done % EVERY === 0) onProgress?.({ step, done, total });
  };
}
