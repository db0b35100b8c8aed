import {
  firstWord,
  isBaseVerb,
  isOrder,
  LASTING,
  MALFUNCTION,
  namesCraft,
  OF_THE_MOMENT,
  POINTS_AT_TASK,
  POLICY,
  POLITE,
  PRACTICES,
  PRODUCT_BEHAVIOUR,
  PRODUCT_SUBJECT,
  PROJECT_WIDE,
  RECURRING,
  TASKS,
  TROUBLE,
} from "./english.ts";

/**
 * `certain`: its words say that it lasts. `likely`: it speaks of a whole class of things, which may also be a
 * requirement of the task in hand. `possible`: a bare order or statement, a rule only if its setting says so.
 */
export type Strength = "certain" | "likely" | "possible";

/** Words that may stand before the main clause: a place, a condition or an occasion. */
const LEAD =
  /^(?:(?:in|for|on|when|whenever|if|before|after|across|inside|within|under|unless|any ?time|every time|each time)\b[^,]{1,90}?(?:, ?|(?<! (?:to|i|we|you|that|and|which)) (?=(?:always|never|we|don't|do not|use|prefer|please)\b))|(?:around )?here,? |by default, |whatever you do, )/;
const ALWAYS =
  /^(?:(?:make sure|be sure|remember) (?:to |you |that you |we )|you )?(?:al+wa?y?s|al+way|alwasy|alwyas|never(?:,? ever)?|nevr|(?:don'?t|do not) ever|under no circumstances|(?<=you )(?:must|may) not),? ([\w-]+)/;
const WE =
  /^(?:we|our team|the team|this (?:repo|project|codebase|team)|our (?:repo|project|codebase))(?:(?:'ll| will)(?= always| never| only))?(?: all| only| generally| usually| normally| typically| strictly| now| tend to| try to| like to)? (?:(?:should |must )?(always|never)|(don'?t|do not|doesn'?t|does not|no longer)|(must))? ?(\w+)/;
const TASTE =
  /^(?:i|we)(?: (?:really|much|generally|strongly|usually|personally|do))* (?:prefer|(?:always|never) (?:want|like|prefer|(?:use|write)(?! th))|(?:hate|dislike|can'?t stand|like|love|don'?t (?:like|want(?: to see)?)|do not (?:like|want)) (?!(?:to|the|how|what|it|that|this|your|where|a|an|you to)\b)|(?:like|hate) (?:it )?when|want (?:all|every) )|^i(?:'d| would) (?:rather|prefer) (?!(?:to|the|not|we|it|that(?! you)|this)\b)|^i(?:'m| am) not a fan of (?!th)/;
const OBLIGATION =
  /^(.{1,70}?) (?:(?:must|should|shall|ha(?:ve|s) to|needs? to|ought to)(?:n'?t)?|(?:is|are) (?:always|never|only|to be|required)|(?:always|never|only) \w+|(?:go|goes|live|lives|belongs?|stays?|sits?) (?:in|under|into|through|next to|on|behind|at|to|out of)|(?:needs?|gets?|requires?|ha(?:s|ve)|carr(?:y|ies)) (?:an?|its|at least)|(?<=^(?:any|every|each|all) new \w+ )(?:needs?|gets?|requires?)|(?:get|need|require|have)(?= doc| type| jsdoc| tests)|(?:come|comes) from(?=.*\b(?:never|not|only)\b)|(?:is|are|gets?) (?:wrapped|plural|singular|lowercase|read|defined|managed|handled|written|named|stored|kept|prefixed|formatted|done|\w+[_-]?case|utc|in utc|uuids|iso)|(?:uses?|follows?|(?:start|end)s? (?:with|in)|stays? (?:under|below)|runs? (?:with|via|through)|needs? the))\b/;
const CONVENTIONAL =
  /^ (?:stored|written|named|kept|in |utc|edited|committed|done|prefixed|squashed|rebased|pinned|reviewed|wrapped|\w+[_-]?case|integer|uuid|iso|lower|upper|plural|singular|snake|kebab)/;
const CONTRAST = /\b(?:instead of|rather than|not|never|over|only|exclusively)\b/;
const NO_ORDER =
  /^(?:don'?t|do not) (?:worry|bother|know|think|understand|see|care|forget)|^no (?:idea|luck|need|rush|worries|problem|changes?|errors?|output|more errors)\b|^no .*\b(?:needed|necessary|are|is|were|found|yet|appears?|shown?|shows|displayed)\b|^stop \w+(?: and|(?<!ing)\W*$)/;
/** Said of "we", these tell what the program does wrong: "we never close the socket if it throws". */
const DESCRIBES_CODE =
  /^we (?:always|never) (?!use|run|commit|push|deploy|merge|edit|touch|write|keep|squash|rebase)\w+ (?:the|that|this|it)\b.*\b(?:if|so|when|after|which)\b|\bso (?:the |it |they |data )?(?:\w+ ){0,2}(?:gets?|piles?|leaks?|grows?|stays?|ends?)\b|\brun (?:into|out)\b|\bon (?:it|that|this)\b|^we must be (?:\w+ing|able)|\babout \d/;
/** A version, a count or an hour: facts of today. */
const SETS_THE_SCENE =
  /^we use [^,]*\d\W*$|^we (?:use|run) \S+ (?:and|on) \S+$|\b(?:\d+|two|three|four|five|several|many|a few|some) (?:\w+ )?(?:places|times|files|spots)\b|\b(?:at|by) \d|\b(?:started|last night|yesterday|twice|fine|currently)\b|\b(?:and|which|so) (?:get|is|it|the)\b/;
/** The means to an end that is reached once. */
const CHORE =
  /\bto (?:find|see|figure|list|look|debug|reproduce|check (?:if|whether))\b|^use \S+ to \w+ the\b|\bso (?:we|i) can\b|^set up\b|^stop \w+ing\b.*\b(?:and (?:help|read|fix|do|start|go|tell|look)|on (?:that|this|it))\b/;
/** "Always show the sidebar" asks for a feature. */
const ORDERS_PRODUCT =
  /^(?:always|never) (?:(?:show|display|hide|sort|let|focus|select|render|expand|highlight) the\b(?! (?:\w+ )?(?:diff|plan|command|code|imports|output|agent|tests?)\b)|redirect to\b)/;
/** "The tests need to be refactored" is done once. */
const WORK_TO_DO =
  /\b(?:should|must|needs? to|ha(?:s|ve) to) (?:also )?(?:support|accept|pass\b(?!.* before| \w+(?:lint|check))(?=\W*$| after| again)|cover the|be (?:able|(?:refactor|updat|fix|remov|renam|mov|rewritt|migrat|convert|upgrad|replac|delet|add|chang|clean|expos|support|regenerat|bump)e[dn]\b(?!.*\b(?:when|with every|before|after|through|only|via)\b)))/;
/** "In Rust code, avoid unwrap". */
const FOR_A_KIND = /^(?:for|in) (?!the |this|that|order |example|instance|addition|good measure|your )[^,]+,/;
/** "Avoid lodash, we are dropping it": the "it" of such a reason does not point at the task. */
const STANDING_REASON = /(?<=^(?:avoid|stop|prefer|don'?t use|do not use) [^,]+)(?:,| because) (?:we|they)\b.*/;
/** Two bare values are a correction of one spot. */
const SWAPS_VALUES = /^\S+ \d\S*,? (?:instead of|rather than|not) \d/;
/** A plural with no article names a class: "keep functions short". */
const OF_A_CLASS =
  /^(?:(?:don'?t|do not) \w+|keep|name|prefix|put|store|indent|pin|no) (?:all |your |new )?(?!(?:the|an?|some|more|any|this|tests\W)\b)(?:[\w.-]+ ){0,2}[\w-]+s\b(?! for\b)/;
/** An order on manner, with no article to tie it to one thing: "use type hints", "write docstrings in Google style". */
const ON_MANNER =
  /^(?:use|follow|(?:don'?t|do not) (?:catch|throw|nest|log|commit|import|abbreviate|disable|suppress|cast)|write(?= [\w ]{1,25}s (?:in|as|using|before|like) (?!the readme))) (?!(?:the|an?|some|my|mock|fake|dummy|whatever|\w+ (?:data|file))\b)/;
/** These are one of a kind in a project, so "the" does not point at the task. */
const FIXTURE =
  /^the (?:[\w/-]+ ){0,2}(?:layer|folder|directory|branch|codebase|package|public api|core) (?:must|should (?:always|never))/;
const STANDING_ORDER =
  /^(?:(?:don'?t|do not) (?:use|hard-?code|mock|swallow)|avoid|no more|only (?:ever|use)|stick (?:to|with)|default to) (?!(?:the|a|an)\b)|^(?:don'?t|do not) (?:force.push|(?:push|commit|merge) (?:\w+ )?(?:to|into|on) (?:main|master))|\b(?:in|to) (?:(?:your |my |our )?(?:commit messages|commits|prs|pr descriptions|answers|replies|responses)|(?:production|committed|new|library) code)|^(?:don'?t|do not) (?:edit|modify|touch) .*\b(?:generated|vendor\w*|node_modules)\b|\b(?:by hand|manually|directly)\W*$(?<=^do.*)/;

/** "We always return the first match": "we" is the program, and the sentence says what is wrong with it. */
function describesProgram(main: string, verb: string): boolean {
  const isRunTime =
    /^(?:call|check|fetch|return|send|log|pass|throw|support|load|retry|close|handle|read|show|allow|cache|query|create|set|skip|await|save)$/;
  if (/, (?:it should|(?:add|make|change|write|loop|build|create|move) )|\band (?:want|need|would)\b/.test(main))
    return !/^we (?:always|never)\b/.test(main) || isRunTime.test(verb);
  if (/\b(?:but|so) (?!we |use |don|never|always|please)/.test(main) && !/\b(?:always|never|not|n't)\b/.test(main))
    return true;
  const isParticular =
    /\b(?:the|anything)\b/.test(main) &&
    !/\b(?:from|through|via|before|directly|with)\b|, (?:not|never|we)\b/.test(main);
  return isRunTime.test(verb) && isParticular;
}

/** "We use pnpm", "we never mock the database". */
function strengthOfHabit(main: string, isWide: boolean): Strength | undefined {
  const [, always, negated, must, verb = ""] = WE.exec(main) ?? [];
  const base = /^(?:th|our)/.test(main) ? verb.replace(/s$/, "") : verb;
  if (!(isBaseVerb(base) || (always && base === "end" && !/\bend up\b/.test(main))) || DESCRIBES_CODE.test(main))
    return undefined;
  if (!isWide && !must && describesProgram(main, base)) return undefined;
  if (always) return "certain";
  if (must && TASKS.has(base) && /^we must \w+ (?:the|this|that)\b/.test(main)) return undefined;
  if (!PRACTICES.has(base) && !(isWide && base && !/^(?:are|is|i|can|should|will)$/.test(base))) return undefined;
  if (must || isWide || /^(?:prefer|avoid|follow|stick|favou?r)$/.test(base)) return "certain";
  if (CONTRAST.test(main.replace("do not", ""))) return "certain";
  if (POINTS_AT_TASK.test(main.replace(/\bhere\b|^this \w+|the same/g, ""))) return undefined;
  if (SETS_THE_SCENE.test(main)) return undefined;
  // "We pass the user around" is about one thing, where a convention is about a class.
  if (/^we (?!use\b)\w+ (?:the|two|three|\d+) (?!same\b)/.test(main) && !RECURRING.test(main)) return "possible";
  return negated &&
    negated !== "no longer" &&
    !/^(?:use|do|allow|commit|push|write|mock|put|merge|store|deploy|log|throw)$/.test(base)
    ? "possible"
    : "likely";
}

/** "Keep functions short", "when you add a route, update the docs". */
function strengthOfOrder(main: string, clause: string, isWide: boolean): Strength | undefined {
  if (NO_ORDER.test(main)) return undefined;
  if (CHORE.test(main) && !/^when/.test(clause)) return "possible";
  const isWork = TASKS.has(firstWord(main)) && !/^(?:run|write|put|set(?! the)|make sure|give)\b/.test(main);
  if (
    isWide &&
    (!isWork || clause.startsWith("by default")) &&
    !/^(?:explain|tell|document|list|sort|run the)\b/.test(main)
  )
    return "certain";
  if (/^\w+ the .*\b(?:in|for|on) all\b/.test(main) && !/^use\b/.test(main)) return "possible";
  if (RECURRING.test(clause) && !(isWork && /(?:every|any)where|(?:in|for) (?:all|every)/.test(main))) {
    if (/\b(?:every|each|any|without|unless|whenever)\b|^ask\b/.test(clause)) return "certain";
    if (/^(?:when|if)/.test(clause) && clause.search(RECURRING) === 0) return "certain";
    return POINTS_AT_TASK.test(main) || /^show me|\b(?:those|these)\b/.test(main) ? undefined : "likely";
  }
  if (POINTS_AT_TASK.test(main)) return undefined;
  if (/^(?:(?:stop|quit) \w+ing|prefer|favou?r)\b/.test(main))
    return /\b(?:i'm|i am|i'll)\b|^\w+ \w+ the\b/.test(main) ? "possible" : "certain";
  if (OF_THE_MOMENT.test(main) || SWAPS_VALUES.test(main)) return "possible";
  if (STANDING_ORDER.test(main) || (FOR_A_KIND.test(clause) && !isWork)) return "likely";
  if (/^use (?!an?\b)/.test(main) && /\b(?:for|in) (?:all |(?!the |this )(?:\w+ )?\w+(?:s|ing)\b)/.test(main))
    return "likely";
  if (/^use the (?:existing|same|other|old|new)\b/.test(main)) return "possible";
  if (/^use (?!(?:the|an?)\b)/.test(main) && CONTRAST.test(main)) return "likely";
  const isChoice =
    /^(?:use|run|write|return|throw|raise|log|import|indent)\b(?! an?\b)/.test(main) && CONTRAST.test(main);
  return (isChoice || OF_A_CLASS.test(main) || ON_MANNER.test(main)) && namesCraft(main) ? "likely" : "possible";
}

/** "Migrations go in db/", "every handler must check its input". */
function strengthOfObligation(main: string, isWide: boolean): Strength | undefined {
  const [stated, subject] = OBLIGATION.exec(main) ?? [];
  if (!stated || !subject || PRODUCT_SUBJECT.test(main)) return undefined;
  const isOrdered = TASKS.has(firstWord(subject));
  if (isOrdered || PRODUCT_BEHAVIOUR.test(main) || /\b(?:now|us)\b/.test(main)) return undefined;
  if (isWide || FIXTURE.test(main)) return "certain";
  if (
    /\b(?:the|this|that|these|it|we|i|you|my|some|but|to|is|are|does|did|will|would|can)\b|[,:]/.test(
      subject.replace(/ (?:that|in the) .*/, ""),
    )
  )
    return undefined;
  // "Totals are always wrong" is a complaint, and "dates are always stored in UTC" a convention.
  if (/ (?:is|are) (?:always|never|only)$/.test(stated) && !CONVENTIONAL.test(main.slice(stated.length)))
    return undefined;
  const [, often = ""] = /(?:always|never|only) (\w+)$/.exec(stated) ?? [];
  if (often && !/^(?:go|live|use|talk|import|contain|touch|access|call|have|start|get)e?s?$/.test(often))
    return undefined;
  const isUniversal = /^(?:all|every(?! time)|each(?! time)|any|new|no)\b|^(?:any|every)thing/.test(subject);
  if (/ (?:needs?|gets?|requires?|ha(?:s|ve)) an?$/.test(stated) && !isUniversal && !/^\S+ \S+s /.test(stated))
    return "possible";
  if (WORK_TO_DO.test(main)) return "possible";
  if (!namesCraft(subject)) {
    if (/ (?:go|goes|lives?|belongs?|comes?) \w+$/.test(stated) && /, (?:not|never) /.test(main)) return "likely";
    if (/s (?:live|belong) /.test(stated)) return "likely";
    const isOnCraft = namesCraft(main) || /\b(?:stored|named|written|logged|committed|reviewed|pinned)\b/.test(main);
    return isOnCraft && (isUniversal || /\b(?:always|never)\b/.test(main)) ? "likely" : "possible";
  }
  return isUniversal ? "certain" : /s\b|code|logic|config|sql|money|ing\b/.test(subject) ? "likely" : "possible";
}

/** "Tabs, not spaces", "the package manager is pnpm, not yarn". */
function strengthOfChoice(main: string): Strength | undefined {
  const [, chosen = "", refused = ""] =
    /^([^,]{1,60}?)(?:, ?| )(?:not|never|(?<=only, )no) ([^,]{1,30})$/.exec(main) ?? [];
  if (!chosen || /\b(?:is|are|do|does|did|was|can|will|i|you|it|still|problem|bug|issue|wrong)$/.test(chosen))
    return undefined;
  if (
    /^(?:i|you|it|this|that|the (?:problem|bug|issue|error))\b/.test(chosen) ||
    /^(?:the|in the|\w+(?:ing|ed))\b/.test(refused)
  )
    return undefined;
  return main.includes(",") &&
    namesCraft(chosen) &&
    !OF_THE_MOMENT.test(main) &&
    !SWAPS_VALUES.test(main) &&
    !/\b(?:was|were|(?:is|are) \w+(?:ing|ed),|wrong)/.test(main)
    ? "likely"
    : undefined;
}

/** "Ids are ULIDs in this project". */
function strengthOfFact(main: string, isWide: boolean): Strength | undefined {
  const isPlainFact = /^(?!(?:the|there|some|what|where)\b)(?:[\w-]+ ){1,3}are (?!\w+(?:ing|ed)\b)/.test(main);
  const isVerdict = TROUBLE.test(main) || /\bare (?:too|very|so|really|not|a mess|out|all over|bad|in\w+)\b/.test(main);
  return isWide && isPlainFact && !isVerdict && !PRODUCT_SUBJECT.test(main) ? "likely" : undefined;
}

function saysItLasts(clause: string): boolean {
  const cue = LASTING.exec(clause)?.[0];
  if (!cue) return false;
  if (/\bwe (?:need|have|want|plan) to\b/.test(clause)) return /\b(?:always|never|stop|use)\b/.test(clause);
  if (/^(?:from|form|starting|going|moving|hence|as a|by conv|make it|[,.])/.test(cue)) return true;
  const rest = clause
    .replace(LASTING, "")
    .replace(/^[\s,:]+/, "")
    .replace(LEAD, "");
  const isWish = /\b(?:will|would|may|could|'ll|plan|going to|so (?:that|we|it)|can'?t)\b/.test(rest);
  const isDirective =
    isOrder(rest) ||
    /^we (?:don'?t|do not|no longer|\w+ not) us|^i (?:want|don'?t want)|\b(?:should|must)\b/.test(rest);
  return isDirective && !isWish && !NO_ORDER.test(rest) && !/^(?:fix|now)\b/.test(rest);
}

/** How surely a lower-case clause, read from its first word, states a standing rule. */
export function strengthOf(clause: string): Strength | undefined {
  const main = clause
    .replace(LEAD, "")
    .replace(POLITE, "")
    .replace(
      /^(?:i don'?t want you to|you (?:should not|shouldn'?t)|i (?:already )?(?:told|asked) you (?:not to|to not)) /,
      "don't ",
    )
    .replace(/^(?:make sure|ensure) (?:that )?(?=every|all new|any new)|^remember to (?=use)/, "");
  if (ORDERS_PRODUCT.test(clause)) return "possible";
  const verb = ALWAYS.exec(main)?.[1];
  if (verb)
    return isBaseVerb(verb) ||
      (/^(?:have|end|think|get|just|remember)$/.test(verb) &&
        !/^always get(?! my| \w*approval| sign| confirm)/.test(main))
      ? "certain"
      : undefined;
  if (
    /^you(?:'re| are) (?:not|never) (?:allowed|supposed) to (?!.*\b(?:that|this|it)\W*$)/.test(main) ||
    /^from now on\b/.test(clause)
  )
    return "certain";
  if (
    /^(?:(?:let|can|could)\b.* )?(?:it|this|that)(?:'s|'ll| is| will| would)\b(?! an? \S+ (?:shop|project))/.test(main)
  )
    return undefined;
  if (MALFUNCTION.test(main)) return undefined;
  if (POLICY.test(main) || saysItLasts(clause)) return "certain";
  const isWide = PROJECT_WIDE.test(clause);
  if (TASTE.test(main)) {
    if (isWide || /^\w+ (?:always|never)\b/.test(main)) return "certain";
    if (
      POINTS_AT_TASK.test(main.replace(/ it when| that you/, "")) ||
      OF_THE_MOMENT.test(main.replace(/^i (?:want|prefer) to|(?<=tests? (?:written )?)first/g, ""))
    )
      return undefined;
    return namesCraft(main) || /\bprefer (?!the)|\brather you\b|\bwhen you\b/.test(main) ? "certain" : "possible";
  }
  if (/^(?:whenever|(?:every|any|each) ?time) (?:you|we)\b/.test(clause) && TASKS.has(firstWord(main)))
    return "certain";
  if (WE.test(main)) return strengthOfHabit(main, isWide);
  const isVerbFirst = isOrder(main) || (main !== clause && TASKS.has(firstWord(main)));
  if (
    isVerbFirst &&
    !/^\w+ (?:[\w-]+ )?(?:must|should|are|go|follow|needs?|lives?|(?:start|end) (?:with|in))\b/.test(main)
  )
    return strengthOfOrder(main.replace(STANDING_REASON, ""), clause, isWide);
  return strengthOfObligation(main, isWide) ?? strengthOfChoice(main) ?? strengthOfFact(main, isWide);
}
