/** Words that bring in a reason, in the commonest languages of commits. */
const REASON =
  /\b(?:because|since|so(?=,?\s+\S)|otherwise|due to|in order to|instead of|rather than|in favou?r of|caus(?:e[sd]|ing)|(?:to|for) (?:avoid|prevent|keep|stop|allow|ensure|reduce|match|work around)|weil|damit|porque|para evitar|parce que|pour éviter|afin d)\b|ため|ので|因为|由于|避免|防止|以免|때문|위해|чтобы|потому что|так как/i;

export const givesReason = (text: string): boolean => REASON.test(text);
