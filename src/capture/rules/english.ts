/** The English words that mark a rule, or something that only looks like one. Every function takes lower-case text. */

import { rivalsOf } from "./rivals.ts";

const wordSet = (words: string) => new Set(words.split(/\s+/));

/** Verbs that say how work is done. */
export const PRACTICES =
  wordSet(`use prefer avoid keep write name put store prefix suffix indent format follow wrap place
  return throw raise log import export commit push squash rebase merge branch tag sign pin run test mock ask reply
  respond answer speak talk explain document comment declare define validate sanitize escape handle pass round sort
  group order split limit stick favor favour default treat include mark annotate type lint deploy release ship target
  support require allow call go spell quote represent express version track manage install inject be give show tell
  check catch summarise summarize leave set uppercase lowercase consult confirm cite end start separate capitalize build work open create add update bump do make let send save read skip
  edit modify touch hash encode parse serialize paginate scope cache access disable`);
/** Verbs that ask for a piece of work. */
export const TASKS =
  wordSet(`add fix implement create build write refactor update change remove delete rename move make run
  rerun redo rewrite convert migrate replace switch revert undo finish continue check look find show try port set clean
  apply generate investigate debug review swap go get take regenerate correct adjust redeploy install give put push`);
/** After "we always" or "never", these report what happens instead of what should. */
const EXPERIENCES = wordSet(`get got see saw seen hit end seem forget forgot mind thought knew know had has have did was
  were been heard made ran found came went gone done lose lost receive reach fail crash hang notice wonder struggle
  understood understand remember manage miss experience encounter built wrote said told meant took sent left the a an on
  in at null true false zero empty undefined happen quite really gonna going able sure need want feel think
  is isn isnt are doesn doesnt didn won will would can just again before once happy glad sorry worth better`);

export const LASTING =
  /\b(?:from (?:now|here|this point|today) ?(?:on(?:wards?)?|forward)(?! line)|form now on|(?:going|moving) (?:forwards?|fwd)(?! (?:in|to|through|with|and|from)\b)|(?:make it|as) a (?:habit|rule)(?=\W*$|[,:]| (?:we|i|to|you|use|never|always|don'?t)\b)|henceforth|in (?:the )?future|for (?:the|all|any) future|next time|as a general rule|rule of thumb|by convention|at all times|no exceptions|(?:never|ever)\b.{0,60} again|any ?more|every session)\b|^(?:from|starting) (?:now|today)\b|[,.] (?:ever|always)\W*$/;
export const POLICY =
  /\b(?:(?:(?:our|my|team|house|project|repo|company) (?:\w+ ){0,2}|the (?:general |usual |naming )?)(?:convention|policy|rule(?: of thumb)?|standard|style(?: guide)?|preference|practice)(?: here| (?:in|for|on) [\w ]{1,30}?)?(?: is(?! (?:not|broken|failing|wrong|too|missing|\w+ed|\w+ing)\b)|:| requires| forbids)|we(?:'re| are) (?:no longer using|not using .* any ?more)|^nothing (?:gets|is|goes) .* without|(?:is|are) (?:not|only|never) (?:allowed|permitted)(?! to (?:be|enter|pass)| by)|(?:is|are) (?:our|the|team|house) (?:\w+ )?(?:convention|policy|standard|rule)\b|(?:is|are) (?:strictly )?(?:banned|forbidden|prohibited|off[- ]limits|mandatory|discouraged|a no-go|non-negotiable|preferred)|(?:this is|we(?:'re| are)) an? \S+ (?:shop|project|codebase|repo),.* (?:no|not|don'?t|never)\b|this (?:repo|project|codebase) is (?:strictly|\S+[- ]only)|we(?:'ve| have)? (?:switched|moved|migrated) (?:to|off|from|away)\b.* (?:don'?t|use|no more|never|stop)\b|^standardi[sz]e on|(?:we|the team)(?:'ve| have| has)? (?:standardi[sz]ed?|settled|agreed|decided) (?:on|to (?:use|always|never|keep|stop)))/;
export const PROJECT_WIDE =
  /\b(?:(?:in|for|on|across|throughout) (?:this|our|the whole|the entire|all(?: of)?(?: my| our)?|my) (?:repo(?:sitory)?|project|code ?base|monorepo|team|company|org|shop|code)s?\b|around here|(?:project|repo)[- ]wide|in general|^(?:use|prefer) (?!the).* by default\W*$|^by default,)/;
export const RECURRING =
  /\b(?:whenever|(?:every|any|each) ?time (?:you|we)|when(?: you(?:'re| are)?)? (?:(?:writ|add|creat|mak|chang|touch|edit|open|committ|nam|fix|review|test|refactor|work|deal|handl|logg|import|defin|implement|answer|explain|generat|updat|push|merg|mock|throw|call|runn)ing|add|write|create|make|change|touch|edit|open|commit|finish(?= (?:an?|any|each|every)\b)|name|fix|review|i (?:say|ask)|in doubt|unsure)\b(?! (?:the|this|that|it)\b)|(?:before|after|with|for|on|in) (?:every|each|any|all) (?:new |code )?(?:commit|push|pr|pull request|change|edit|release|merge|deploy|bug ?fix|feature|task)|(?:before|after) (?:you )?(?:telling|saying|finishing|commit|push|merg|open|deploy|releas|install|add|delet|chang|edit|touch)\w*\b(?! (?:the|this|that|it)\b)|if you(?:'re| are)? (?:ever|unsure|not sure|(?:add|change|touch|edit|modify|create) (?:an?|any|the schema))\b|(?:in|for) (?:all|every) (?!the|of|\d|three|two)|^(?:ask|check with|confirm with)(?: me)?(?: first)? before \w+ing\b(?! (?:the|this|that|it)\b)|without (?:asking|(?<=(?:commit|push|merge|deploy) without )\w+ing|my|checking with|telling)|unless (?:i|asked|told|explicitly)|for (?:all|any|every) new|everywhere|anywhere)/;
const TIME_BOXED =
  /\b(?:for now|right now|for the (?:moment|time being|demo)|at the moment|yet|(?<!from |starting )today|tonight|tomorrow|for a (?:sec|second|moment|minute|bit|while)|this (?:time|once|one|week|morning|afternoon|sprint)|just once|temporar(?:y|ily)|until (?!.*(?:pass|green))|(?:in|for|on|during|of) (?:this|the current|that) (?:pr|pull request|mr|task|ticket|change|commit|branch|session|chat|conversation|fix|refactor|run|case|step|script|function|file|test|migration|spike|prototype|experiment|patch|hotfix|pass|round|review|demo|feature|component|endpoint|page|method|exercise)|while (?:i|we|you|the)|throwaway|before you stop|(?:for|in) (?:this|that)\W*$)\b/;
/** Where someone will be. Of anything but oneself, "is off" needs a day, or it is a setting. */
const ABSENT =
  /\b(?:(?:i'm|i am|i'll be) (?:out|off|away)|(?:i'm|i am|i'll be|is|are|will be) (?:ooo|sick|travell?ing|on (?:holiday|vacation|leave|pto)))(?=\W*$| (?:on|of (?:the )?office|from|for|all|next|this|in|\w+day)\b)|\b(?:is|are|will be) (?:out|off|away) (?:of (?:the )?office|sick|all (?:day|week)|(?:on |from |until )?\w+day)\b/;
const SOON = /\b(?:next|this|coming) (?:week(?:end)?|month|sprint|quarter|\w+day)\b/;
/** A date alone may be a lasting fact, as in "the week starts on Monday". */
const ONE_OCCASION =
  /\b(?:i'm|i'll|(?:i|we) have|will|is due|(?:demo|freeze|deadline|meeting|launch|release|review|audit|interview|presentation|offsite|conference)(?! day))\b/;
const DATE =
  /\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?) \d\d?(?:st|nd|rd|th)?|the \d\d?(?:st|nd|rd|th))\b/;
const REPEATING = /\b(?:always|never|every|each|usually|weekly|monthly|fiscal|\w+days|from now on|going forward)\b/;
const NOT_ASSERTED =
  /\b(?:what if|suppose|imagine|hypothetically|pretend|maybe|perhaps|might|wonder(?:ing)?|(?<!you're |are )not sure|thinking (?:about|of)|considering|used to|if we (?:always|never|were|had|decide|switch)|(?<!\b(?:i|you) (?:\w+ )?|(?:n'?t|not|never) )(?:says?|said|claims?|suggests?|suggested|recommends?|thinks|insists?|wrote|argues?|told (?:me|us)|complains?)|according to|(?:last|old|previous) (?:job|company|team))\b/;
const QUESTION =
  /^(?:why|how(?! many times)|what|which|where|who|is|are|does|did|should|shall|would|do (?:we|you|i|they)|can (?:we|i)|when (?:do|does|did|should|is))\b(?! (?:we|i) (?:do|always|want))/;
export const MALFUNCTION =
  /\b(?:crash(?:es|ed|ing)|fails|(?<!\b(?:with|a|an|any|on) )(?:failing|failed)|broken|broke|hangs|freezes|(?:times|timed) out|(?:doesn't|does not|don't|isn't|won't|not) work(?:ing|s)?(?! (?:on|in|around|directly))|(?:is|are) unable to|died|bug\W*$|but (?:it|they|i|we|now|some|the)\b|for some reason|(?:figure|find) out why|which is wrong|instead it|(?<!\byou |^|please )keeps? \w+ing\b(?! in\b)|(?:gets?|getting) (?:lost|stuck|dropped|ignored|duplicated|overwritten)|when i (?!say|ask|tell)|^(?:if|every time|whenever) i (?!say|ask|tell)|is red\b)/;
/** Around these, a fact about the project is the background of a problem. */
export const TROUBLE =
  /\b(?:(?:is|are|goes|went) (?:\w+ )?(?:missing|slow|wrong|empty|blank|down|stuck|flaky|off\b(?!-))|(?:get|gets|getting|got|throws?|seeing) (?:an?|this|[45]\d\d|\w*errors?)|(?:can'?t|cannot|won'?t|stopped) (?!stand)\w+|how (?:do|can|should|would) (?:i|we)|i(?:'ve)? tried|(?:never|always) \w+[^su]s|why|any idea|is there|what(?:'s| is| are| should| could| would)|is (?:that|this|it)|(?:should|can) (?:i|we)|too (?:\w+))\b/;
/** What a product does for its users, as opposed to how it is built. */
export const PRODUCT_BEHAVIOUR =
  /\b(?:shows?|shown|happens?|appears?|(?:up|down)?load|display(?:ed)?|render|finish\w*|visible|hidden|clickable|rejected|redirect\w*|expires?|sorted by|(?:on|in) the (?:\w+ )?(?:page|screen|form|modal|dashboard))\b/;
export const POINTS_AT_TASK =
  /\b(?:this|these|those|here|there|above|below|line \d+|(?:that|the) (?:new |other |old |existing |same |first |second |last |failing )?(?:file|function|one|method|line|test|class|bug|button|endpoint|component|part|change|rest|approach|option|error|page|script|result|output|response)s?)\b|\b(?:that|it|them)\W*$|^\S+ (?:\w+ )?(?:it|that|them)\b/;
export const PRODUCT_SUBJECT =
  /^(?:(?:all|every|each|any|only|new) )?(?:users?|admins?|customers?|visitors?|guests?|players?|rows?|items?|results?|cards?|buttons?|things|it|its|they|this|that|these|those|there|i|you|he|she|something|nothing|both|\d+)\b(?!-)|\bbe able to\b|\bby now\b|\b(?:should|must) (?:now|still|already|have been|be (?:gone|fixed|fine|ok|enough|green|passing|working))\b/;
/** A reason, a place or a value that belongs to this moment. */
export const OF_THE_MOMENT =
  /\b(?:i'm|i am|i'll|we'll|(?:i|you) (?:just )?(?:sent|gave|shared|pasted|attached|wrote|made|suggested|proposed)|your (?:first|second|last|previous|earlier|original)|i (?:want|need|have) to|first\W*$|now\W*$|yesterday|last (?:night|week)|earlier|twice|started|too\W*$|(?<=, )just \w+\W*$|option \w\b|anything(?: else)?\W*$|\b(?:other|both|existing|current|old)\b|else\W*$|instead of \d|(?:in|on|for|to|from) the (?!(?:\w+ )?(?:repo|project|code|codebase|database|db|api|backend|frontend|server|client|same|team|root|layer|tense|mood|imperative|folder|directory|url|top)\b))/;
const STYLE =
  /\b(?:semicolons?|quotes|commas?|braces|emojis?|em.?dashes|\w+[_-]?case|ternar\w+|magic numbers|globals?|singletons?|inheritance|callbacks|promises|async|await|var|const|any(?= in| types?|\W*$)|print|println|console|logger|mocks?|fixtures|snapshots?|assert\w*|lint\w*|formatter|typescript|esm|commonjs|jsdoc|utc|uuids?|orm|env|git|changelog|schemas?|librar(?:y|ies)|framework|prod(?:uction)?|unwrap|panics?|sudo|docker\w*|ci|tailwind|\w+-strings|annotations|hints|abbreviations|helpers?|folders?|models?|views?|props|structs?|booleans?|keywords|versions?|experiments?|notebooks?|credentials|passwords?|pep ?8|spelling|layers?|python|abstractions?|repositor(?:y|ies)|lock ?files?|generated|vendor\w*|node_modules|casts?|stdlib|i18n|decorators?|generics|lambdas?|macros?)\b/;
const CRAFT =
  /\b(?:commits?|prs?|pull requests?|branch(?:es)?|tests?|functions?|methods?|class(?:es)?|components?|modules?|packages?|files?|filenames?|names?|variables?|constants?|imports?|exports?|types?|interfaces?|enums?|comments?|docstrings?|docs|migrations?|quer(?:y|ies)|sql|endpoints?|routes?|handlers?|controllers?|services?|apis?|errors?|exceptions?|logs?|logging|dependenc(?:y|ies)|secrets?|config\w*|timestamps?|dates?|ids?|strings?|code|scripts?|tables?|columns?|answers?|responses?|replies|explanations?|lines?|indent\w*|hooks?|tags?|styles?|styling|css|money|changes?|features?|releases?|images?|containers?|resources?|logic|access|calls?|vars?|summaries)\b/;

export const POLITE =
  /^(?:(?:please|pls|plz|kindly|just|also|then|do(?= always)|always(?= always)|try to|don'?t forget to(?= always)|it(?:'s| is) (?:\w+ )?(?:important|crucial|essential) (?:that|to)|(?:you|u) (?:should|must|need to|have to|are to|can(?= never))(?! not)|(?:i|we)(?:'d| would)? (?:want|need|like|expect|prefer) you to|i (?:already )?(?:told|asked) you to|(?:can|could|would) you|let'?s) )*/;

/** Whether the sentence is asked, supposed, reported or limited in time. */
export function isRuledOut(sentence: string): boolean {
  const isRequest = /\b(?:can|could|would) you (?:please )?(?:always|never|stop)\b/.test(sentence);
  const isAsked = /[?？]\W{0,3}$/.test(sentence) || QUESTION.test(sentence);
  const isLastingRequest = LASTING.test(sentence) && /\b(?:can|could|would) you\b|\b(?:ok|okay)\?/.test(sentence);
  // A doubt after the cue is the rule's reason: "never call the network, it might be down".
  const lead = sentence.split(/\b(?:always|never|from now on)\b/, 1)[0] ?? "";
  return (isAsked && !isRequest && !isLastingRequest) || NOT_ASSERTED.test(lead);
}

export const isTimeBoxed = (text: string): boolean => TIME_BOXED.test(text);

/** Whether the text is news of one day or week. */
export function isPassing(text: string): boolean {
  const news = text.replace(/[,;].*/, "");
  const isDated = ABSENT.test(news) || SOON.test(news) || (ONE_OCCASION.test(news) && DATE.test(news));
  return isDated && !REPEATING.test(text);
}

/** Whether the text is about how software is made, as opposed to what one product does. */
export const isAboutCraft = (text: string): boolean =>
  namesCraft(text.replace(/\b(?:errors?|files?|responses?|calls?|names?|dates?|images?|changes?|access)\b/g, "")) ||
  /\b(?:use|run|commit|push|ask|edit|touch|write|hard-?code|prefer|test|mock|deploy|import|log|merge|wrap|catch|swallow|name)\b/.test(
    text,
  );

export const isLasting = (text: string): boolean => LASTING.test(text);

export const firstWord = (clause: string): string => /^[\w']*/.exec(clause.replace(POLITE, ""))?.[0] ?? "";

/** Whether the clause asks for a piece of work, once. */
export function isTask(clause: string): boolean {
  const asksNow = /^(?:now|(?:can|could) you|let'?s|go ahead)\b/.test(clause);
  const isDefinite =
    POINTS_AT_TASK.test(clause) || /^(?:please )?\w+ (?:(?:up|at|into|for|through) )?(?:the|\S+\.\w+)\b/.test(clause);
  const verb = firstWord(clause);
  if (PRACTICES.has(verb) && /^\w+ (?:this|that) one\b/.test(clause)) return true;
  return asksNow || /^(?:fix|implement|refactor|redo|revert)$/.test(verb) || (TASKS.has(verb) && isDefinite);
}

export const isBaseVerb = (word: string): boolean =>
  !EXPERIENCES.has(word) && !/(?:[^su]s|(?<!e|\bemb)ed|agreed|freed|[^r]ing|^\d+|^nice|^good|^fun)$/.test(word);

/** Whether the text names a part of any codebase, or a tool for working on one. */
export const namesCraft = (text: string): boolean =>
  CRAFT.test(text) || STYLE.test(text) || text.split(/[^\w-]+/).some((word) => rivalsOf(word)?.isTechnical);

export function isOrder(clause: string): boolean {
  const verb = firstWord(clause);
  return PRACTICES.has(verb) || /^(?:don'?t|no|only|stop|quit|always|never|ensure|remember)$/.test(verb);
}
