export const percentile = (values, rank) => values.toSorted((a, b) => a - b)[Math.floor((values.length * rank) / 100)];

export const median = (values) => percentile(values, 50);

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median milliseconds of each case. They take turns, so that a busy moment slows all of them alike. */
export async function takeTurns(cases, rounds) {
  const samples = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, work] of Object.entries(cases)) {
      const ms = await timed(() => work(round));
      if (round > 0) samples[name].push(ms);
    }
  }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));
}

const duration = (ms) => (ms < 1000 ? `${ms.toFixed(1)} ms` : `${(ms / 1000).toFixed(2)} s`);

/** A result: `ms` against a `baseline` from the same run. */
export function ratio(name, ms, baseline, limit) {
  return { name, value: ms / baseline, limit, unit: "×", detail: `${duration(ms)} against ${duration(baseline)}` };
}

export function speedUp(name, ms, baseline, least) {
  return { ...ratio(name, ms, baseline), value: baseline / ms, least, unit: "× faster" };
}

export function megabytes(name, value, limit) {
  return { name, value, limit, unit: " MB", detail: "peak resident set" };
}
