/** How English states a rule, and what only looks like one. Every function takes lower-case text. */

/**
 * `certain`: its words say that it lasts. `likely`: it speaks of a whole class of things, which may
 * also be a requirement of the task in hand. `possible`: a bare order or statement, a rule only in a list of rules.
 */
export type Strength = "certain" | "likely" | "possible";

const wordSet = (words: string) => new Set(words.split(/\s+/));

/** Verbs that say how work is done. */
const PRACTICES = wordSet(`use prefer avoid keep write name put store prefix suffix indent format follow wrap place
  return throw raise log import export commit push squash rebase merge branch tag sign pin run test mock ask reply
  respond answer speak talk explain document comment declare define validate sanitize escape handle pass round sort
  group order split limit stick favor favour default treat include mark annotate type lint deploy release ship target
  support require allow call go spell quote represent express version track manage install inject be give show tell
  check leave end start separate capitalize build work open create add update bump do make let send save read skip`);
/** Verbs that ask for a piece of work. */
const TASKS = wordSet(`add fix implement create build write refactor update change remove delete rename move make run
  rerun redo rewrite convert migrate replace switch revert undo finish continue check look find show try port set clean
  apply generate investigate debug review swap go get take regenerate correct adjust redeploy install give put push`);
/** After "we always" or "never", these report what happens instead of what should. */
const EXPERIENCES = wordSet(`get got see saw seen hit end seem forget forgot mind thought knew know had has have did was
  were been heard made ran found came went gone done lose lost receive reach fail crash hang notice wonder struggle
  understood understand remember manage miss experience encounter built wrote said told meant took sent left the a an on
  in at null true false zero empty undefined happen quite really gonna going able sure need want feel think`);

const LASTING =
  /\b(?:from (?:now|here|this point|today) ?(?:on(?:wards?)?|forward)(?! line)|form now on|(?:going|moving) forwards?|henceforth|in (?:the )?future|for (?:the |all |any )?future|next time|as a (?:general )?rule|rule of thumb|by convention|at all times|no exceptions|(?:never|ever)\b.{0,60} again|any ?more|every session)\b|^from now\b|, (?:ever|always)\W*$/;
const POLICY =
  /\b(?:(?:our|my|the|team|house|project|repo|company) (?:\w+ ){0,2}(?:convention|policy|rule|standard|style|preference|practice)(?: here| (?:in|for|on) [\w ]{1,30}?)?(?: is(?! (?:not|broken|failing|wrong|too|missing|\w+ed)\b)|:)|(?:is|are) (?:our|the|team|house) (?:\w+ )?(?:convention|policy|standard|rule)\b|(?:is|are) (?:strictly )?(?:banned|forbidden|prohibited|off[- ]limits|mandatory|a no-go|non-negotiable|preferred)|we(?:'ve| have)? (?:standardi[sz]ed?|settled|agreed|decided) (?:on|to (?:use|always|never|keep|stop)))/;
const PROJECT_WIDE =
  /\b(?:(?:in|for|on|across|throughout) (?:this|our|the whole|the entire|all(?: of)?(?: my| our)?|my) (?:repo(?:sitory)?|project|code ?base|monorepo|team|company|org|shop|code)s?\b|around here|(?:project|repo)[- ]wide|in general|by default$)/;
const RECURRING =
  /\b(?:whenever|(?:every|any|each) ?time (?:you|we)|when(?: you)? (?:\w+ing|add|write|create|make|change|touch|edit|open|commit|finish|i (?:say|ask)|in doubt|unsure)\b(?! (?:the|this|that|it)\b)|(?:before|after|with|for|on|in) (?:every|each|any|all) (?:new |code )?(?:commit|push|pr|pull request|change|edit|release|merge|deploy|bug ?fix|feature|task)|before (?:you )?(?:commit|push|merg|open|deploy|releas)\w*|without (?:asking|my|checking with|telling)|unless (?:i|asked|told|explicitly)|for (?:all|any|every) new|everywhere|anywhere)/;
const TIME_BOXED =
  /\b(?:for now|right now|for the (?:moment|time being|demo)|at the moment|yet|(?<!from )today|tonight|tomorrow|this (?:time|once|one|week|morning|afternoon|sprint)|just once|temporar(?:y|ily)|until (?!.*(?:pass|green))|(?:in|for|on|during|of) (?:this|the current|that) (?:pr|pull request|mr|task|ticket|change|commit|branch|session|chat|conversation|fix|refactor|run|case|step|script|function|file|test|migration|spike|prototype|experiment|patch|pass|round|review|demo|feature|component|endpoint|page|method|exercise)|while (?:i|we|you)(?:'m|'re| am| are)?)\b/;
const NOT_ASSERTED =
  /\b(?:what if|suppose|imagine|hypothetically|pretend|maybe|perhaps|might|wonder(?:ing)?|not sure|thinking (?:about|of)|considering|used to|if we (?:always|never|were|had|decide|switch)|(?<!\b(?:i|you) (?:\w+ )?)(?:says?|said|claims?|suggests?|suggested|recommends?|thinks|insists?|wrote|argues?|told (?:me|us)|complains?)|according to|(?:last|old|previous) (?:job|company|team))\b/;
const QUESTION =
  /^(?:why|how|what|which|where|who|is|are|does|did|should|shall|would|do (?:we|you|i|they)|can (?:we|i)|when (?:do|does|did|should|is))\b(?! (?:we|i) (?:do|always|want))/;
const MALFUNCTION =
  /\b(?:crash(?:es|ed|ing)|fails|failing|failed|broken|broke|hangs|freezes|(?:times|timed) out|(?:doesn't|does not|isn't|won't|not) work(?:ing|s)?|but (?:it|they|i|we|now|some|the)\b|for some reason|instead it|keeps? \w+ing (?!in\b)|when i (?!say|ask)|is red\b)/;
const POINTS_AT_TASK =
  /\b(?:this|these|those|here|there|above|below|line \d+|(?:that|the) (?:new |other |old |existing |same |first |second |last |failing )?(?:file|function|one|method|line|test|class|bug|button|endpoint|component|part|change|rest|approach|option|error|page|script|result|output|response)s?)\b|\b(?:that|it|them)\W*$|^\S+ (?:\w+ )?(?:it|that|them)\b/;
const PRODUCT_SUBJECT =
  /^(?:(?:all|every|each|any|only|new) )?(?:users?|admins?|customers?|visitors?|guests?|players?|rows?|items?|results?|cards?|buttons?|things|it|its|they|this|that|these|those|there|i|you|he|she|something|nothing|both|\d+)\b|\bbe able to\b|\bby now\b|\b(?:should|must) (?:now|still|already|have been|be (?:gone|fixed|fine|ok|enough|green|passing|working))\b/;
const CRAFT =
  /\b(?:commits?|prs?|pull requests?|branch(?:es)?|tests?|functions?|methods?|class(?:es)?|components?|modules?|packages?|files?|filenames?|names?|variables?|constants?|imports?|exports?|types?|interfaces?|enums?|comments?|docstrings?|docs|migrations?|quer(?:y|ies)|sql|endpoints?|routes?|handlers?|controllers?|services?|apis?|errors?|exceptions?|logs?|logging|dependenc(?:y|ies)|secrets?|config\w*|timestamps?|dates?|ids?|strings?|code|scripts?|tables?|columns?|answers?|responses?|replies|explanations?|lines?|indent\w*|hooks?|styles?|styling|css|money|changes?|features?|releases?|images?|containers?|resources?|logic|access|calls?|vars?|summaries)\b/;

/** Words that may stand before the main clause: a place, a condition or an occasion. */
const LEAD =
  /^(?:(?:in|for|on|when|whenever|if|before|after|across|inside|within|under|unless|any ?time|every time|each time)\b[^,]{1,90}?(?:, ?| (?=(?:always|never|we|don't|do not|use|prefer|please)\b))|(?:around )?here,? )/;
const POLITE =
  /^(?:(?:please|pls|plz|just|also|then|do(?= always)|try to|you (?:should|must|need to|have to|are to)|(?:i|we)(?:'d)? (?:want|need|like|expect) you to|(?:can|could|would) you|let'?s) )*/;
const ALWAYS =
  /^(?:(?:make sure|be sure|remember) (?:to |you |that you |we )|you )?(?:al+wa?y?s|alwasy|alwyas|never(?: ever)?|nevr|(?:don'?t|do not) ever|under no circumstances)(?:,)? ([\w-]+)/;
const WE =
  /^(?:we|our team|the team|this (?:repo|project|codebase|team)|our (?:repo|project|codebase))(?: all| only| generally| usually| normally| typically| strictly| now)? (?:(?:should |must |'ll )?(always|never)|(don'?t|do not|doesn'?t|does not|no longer)|(must))? ?([\w-]+)/;
const TASTE =
  /^(?:i|we)(?: (?:really|much|generally|strongly|usually|personally|do))* (?:prefer|(?:always|never) (?:want|use|like|write|prefer)|(?:hate|dislike|can'?t stand|like|love|don'?t (?:like|want(?: to see)?)|do not (?:like|want)) (?!(?:to|the|how|what|it|that|this|your|where|a|an|you to)\b)|(?:like|hate) (?:it )?when|want (?:all|every) )|^i(?:'d| would) (?:rather|prefer) (?!(?:to|the|not|we|it|that|this)\b)|^i(?:'m| am) not a fan of (?!th)/;
const OBLIGATION =
  /^(.{1,70}?) (?:(?:must|should|shall|ha(?:ve|s) to|needs? to|ought to)(?:n'?t)?|(?:is|are) (?:always|never|only|to be|not allowed|required)|(?:always|never|only) (?:go|live|use|get)e?s?|(?:go|goes|live|lives|belongs?|stays?) (?:in|under|into|through|next to|on|behind|at|to|out of)|(?:needs?|gets?|requires?) (?:an?|its|at least)|are (?:read|defined|managed|handled|written|named|stored|kept|prefixed|formatted|\w+[_-]?case)|(?:use|follow|start with))\b/;
const CONTRAST = /\b(?:instead of|rather than|not|never|over|only|exclusively)\b/;

/** Whether the sentence is asked, supposed, reported or limited in time. */
export function isRuledOut(sentence: string): boolean {
  const isRequest = /\b(?:can|could|would) you (?:please )?(?:always|never|stop)\b/.test(sentence);
  const isAsked = /[?？]\W{0,3}$/.test(sentence) || QUESTION.test(sentence);
  const isLastingRequest = LASTING.test(sentence) && /\b(?:can|could|would) you\b|\b(?:ok|okay)\?/.test(sentence);
  return (isAsked && !isRequest && !isLastingRequest) || NOT_ASSERTED.test(sentence);
}

export const isTimeBoxed = (text: string): boolean => TIME_BOXED.test(text);

/** Whether the text is about how software is made, as opposed to what one product does. */
export const isAboutCraft = (text: string): boolean =>
  CRAFT.test(text) || /\b(?:use|run|commit|push|ask|edit|touch|write|hard-?code|prefer|test|mock|deploy)\b/.test(text);

export const isLasting = (text: string): boolean => LASTING.test(text);

const firstWord = (clause: string): string => /^[\w']*/.exec(clause.replace(POLITE, ""))?.[0] ?? "";

/** Whether the clause asks for a piece of work, once. */
export function isTask(clause: string): boolean {
  const asksNow = /^(?:now|(?:can|could) you|let'?s|go ahead)\b/.test(clause);
  const isDefinite = POINTS_AT_TASK.test(clause) || /^(?:please )?\w+ (?:up )?(?:the|\S+\.\w+)\b/.test(clause);
  const verb = firstWord(clause);
  return asksNow || /^(?:fix|implement|refactor|redo|revert)$/.test(verb) || (TASKS.has(verb) && isDefinite);
}

const isBaseVerb = (word: string): boolean => !EXPERIENCES.has(word) && !/(?:[^su]s|[^e]ed|[^r]ing|^\d+)$/.test(word);

function isOrder(clause: string): boolean {
  const verb = firstWord(clause);
  return PRACTICES.has(verb) || /^(?:don'?t|no|only|stop|quit|always|never|ensure|remember)$/.test(verb);
}

function strengthOfHabit(main: string, isWide: boolean): Strength | undefined {
  const [, always, negated, must, verb = ""] = WE.exec(main) ?? [];
  const base = /^(?:th|our)/.test(main) ? verb.replace(/s$/, "") : verb;
  if (!isBaseVerb(base) || /\brun into\b|\bon (?:it|that|this)\b/.test(main)) return undefined;
  if (always) return "certain";
  if (!PRACTICES.has(base) && !(isWide && base && !/^(?:are|is|i|can|should|will)$/.test(base))) return undefined;
  if (must || isWide || CONTRAST.test(main) || /^(?:prefer|avoid|follow|stick)$/.test(base)) return "certain";
  if (POINTS_AT_TASK.test(main.replace(/\bhere\b|^this \w+/, ""))) return undefined;
  return negated && !/^(?:use|do|allow|commit|push|write|mock|put|merge|store|support|deploy|log|throw)$/.test(base)
    ? "possible"
    : "likely";
}

function strengthOfOrder(main: string, clause: string, isWide: boolean): Strength | undefined {
  if (
    /^(?:don'?t|do not) (?:worry|bother|know|think|understand|see|care|forget)|^no (?:idea|luck|need|rush|worries|problem|change|errors?|output|more errors)\b|^no .*\b(?:needed|necessary|are|is|were)\b|^stop \w+(?: and|\W*$)/.test(
      main,
    )
  )
    return undefined;
  const isWork = TASKS.has(firstWord(main)) && !/^(?:run|write|put|make sure|check|give)\b/.test(main);
  if (isWide && !isWork && !/^(?:explain|tell|document|list|sort)\b/.test(main)) return "certain";
  const isRecurring = RECURRING.test(clause) && !(isWork && /(?:every|any)where/.test(main));
  if (isRecurring)
    return main !== clause || /\b(?:every|each|any|without|unless|whenever)\b/.test(clause) ? "certain" : "likely";
  if (POINTS_AT_TASK.test(main)) return undefined;
  if (/^(?:(?:stop|quit) \w+ing|prefer|favou?r)\b/.test(main)) return "certain";
  if (
    /^(?:(?:don'?t|do not) (?:use|hard-?code|mock|swallow)|avoid|no more|only (?:ever|use)|stick (?:to|with)) (?!(?:the|a|an)\b)/.test(
      main,
    )
  )
    return "likely";
  if (
    /^use (?!(?:the|a|an)\b)/.test(main) &&
    (CONTRAST.test(main) || /\b(?:for|in) (?:all |(?!the |this )(?:\w+ )?\w+s\b|\w+ing\b)/.test(main))
  )
    return "likely";
  if (/^(?:for|in) (?!the |this |that )[^,]+,/.test(clause)) return "likely";
  if (
    /\bin (?:commit messages|commits|pr descriptions|(?:your )?(?:answers|replies|responses)|production code)/.test(
      main,
    )
  )
    return "likely";
  // A plural with no article names a class: "keep functions short".
  const ofClass =
    /^(?:(?:don'?t|do not) \w+|keep|name|prefix|write|put|store|wrap|indent|format|pin|no) (?:all |your |new )?(?!(?:the|an?|some|more|any|this)\b)(?:[\w-]+ )?[\w-]+s\b(?! (?:for|to)\b)/;
  return ofClass.test(main) && CRAFT.test(main) ? "likely" : "possible";
}

function strengthOfObligation(main: string, isWide: boolean): Strength | undefined {
  const [stated, subject] = OBLIGATION.exec(main) ?? [];
  if (!stated || !subject || PRODUCT_SUBJECT.test(main) || TASKS.has(firstWord(subject))) return undefined;
  if (isWide) return "certain";
  if (/\b(?:on|in) the (?:\w+ )?(?:page|screen|form|modal|dashboard)\b/.test(main)) return undefined;
  if (/\b(?:the|this|that|these|it|we|i|you|my|some|and|but)\b|,/.test(subject.replace(/ (?:that|in the) .*/, "")))
    return undefined;
  // "Totals are always wrong" is a complaint, and "dates are always stored in UTC" a convention.
  if (
    / (?:is|are) (?:always|never|only)$/.test(stated) &&
    !/^ (?:stored|written|named|kept|in |utc|edited|committed|done|\w+[_-]?case|integer|uuid)/.test(
      main.slice(stated.length),
    )
  )
    return undefined;
  const isUniversal = /^(?:all|every|any|new|no)\b|^(?:any|every)thing/.test(subject);
  if (!CRAFT.test(subject)) return isUniversal || /\b(?:always|never)\b/.test(main) ? "likely" : "possible";
  return isUniversal ? "certain" : /s\b|code|logic|config|sql|money|ing\b/.test(subject) ? "likely" : "possible";
}

/** How surely a clause, read from its first word, states a standing rule. */
export function strengthOf(clause: string): Strength | undefined {
  const main = clause.replace(LEAD, "").replace(POLITE, "");
  const verb = ALWAYS.exec(main)?.[1];
  if (verb) return isBaseVerb(verb) || /^(?:have|end|get \w+ approv)/.test(verb) ? "certain" : undefined;
  if (/^(?:(?:let|can|could)\b.* )?(?:it|this|that)(?:'s|'ll| is| will| would)\b/.test(main)) return undefined;
  if (MALFUNCTION.test(main)) return undefined;
  if (POLICY.test(main)) return "certain";
  const isWide = PROJECT_WIDE.test(clause);
  if (LASTING.test(clause)) {
    const rest = clause
      .replace(LASTING, "")
      .replace(/^[\s,:]+/, "")
      .replace(LEAD, "");
    const isWish = /\b(?:will|would|may|could|'ll|plan|going to|so (?:that|we|it)|can'?t)\b/.test(rest);
    if (/^(?:from|form|going|moving|hence|as a|by conv)/.test(LASTING.exec(clause)?.[0] ?? "")) return "certain";
    const isDirective =
      isOrder(rest) ||
      /^we (?:don'?t|do not|no longer|\w+ not) us|^i (?:want|don'?t want)|\b(?:should|must)\b/.test(rest);
    if (!isWish && isDirective && !/^(?:fix|now)\b/.test(rest)) return "certain";
  }
  if (TASTE.test(main)) return POINTS_AT_TASK.test(main.replace(/ it when/, "")) && !isWide ? undefined : "certain";
  if (/^(?:whenever|(?:every|any|each) ?time) (?:you|we)\b/.test(clause) && TASKS.has(firstWord(main)))
    return "certain";
  if (WE.test(main)) return strengthOfHabit(main, isWide);
  const obligation = strengthOfObligation(main, isWide);
  if (isOrder(main) && !/^\w+ (?:[\w-]+ )?(?:must|should|are|go|follow|needs?|lives?)\b/.test(main))
    return strengthOfOrder(main, clause, isWide);
  return obligation;
}
