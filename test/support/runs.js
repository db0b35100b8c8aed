/** Scales the tests that repeat one check over random input, or over the steps of an operation. */
export const RUNS = Number(process.env.KEDGE_FUZZ_RUNS ?? 10);

/** `npm test` takes a sample of the kills and the long inputs. `npm run test:long` takes them all. */
export const IS_SAMPLE = RUNS < 100;

/** A number of random runs, or the size of a long input: all of it in the long round, and a tenth in a sample. */
export const scaled = (count) => (IS_SAMPLE ? Math.ceil(count / 10) : count);

/** The rows of a costly table: all of them in the long round, and the last in a sample. */
export const sampled = (rows) => (IS_SAMPLE ? rows.slice(-1) : rows);
