const WORDS = `a about after again all also am an and any are arent as at be because been before being both but by can
cant could did didnt do does doesnt doing dont each for from had has have having he her here hers him his how i if im
in into is isnt it its ive just let lets me might more most much must my no nor not now of on once only or other our
ours own please same shall she should so some such than that the their them then there these they this those through
to too until very was wasnt we were what when where which while who whom whose why will with wont would you your
yes yeah ok okay thanks thank
的 了 是 吗 呢 什么 怎么 如何 我们 这个 那个 哪里 一下 です ます して する くだ ださ さい`;

/** Words that say nothing of a question's subject. They are indexed, unstemmed, for a query that has no others. */
export const STOP_WORDS: ReadonlySet<string> = new Set(WORDS.split(/\s+/));

/** The stop words that turn a meaning round. Such words improve a match, but cannot make one. */
export const QUALIFIERS: ReadonlySet<string> = new Set(["no", "not", "nor", "before", "after"]);
