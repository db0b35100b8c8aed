// Snowball's stemmers, and each language's stop words. This is a bundle of its own, which `languages.ts` loads.
import { stemmer as dutch } from "@orama/stemmers/dutch";
import { stemmer as french } from "@orama/stemmers/french";
import { stemmer as german } from "@orama/stemmers/german";
import { stemmer as italian } from "@orama/stemmers/italian";
import { stemmer as portuguese } from "@orama/stemmers/portuguese";
import { stemmer as russian } from "@orama/stemmers/russian";
import { stemmer as spanish } from "@orama/stemmers/spanish";
import { stemmer as turkish } from "@orama/stemmers/turkish";
import { stopwords as dutchStops } from "@orama/stopwords/dutch";
import { stopwords as frenchStops } from "@orama/stopwords/french";
import { stopwords as germanStops } from "@orama/stopwords/german";
import { stopwords as italianStops } from "@orama/stopwords/italian";
import { stopwords as portugueseStops } from "@orama/stopwords/portuguese";
import { stopwords as russianStops } from "@orama/stopwords/russian";
import { stopwords as spanishStops } from "@orama/stopwords/spanish";
import { stopwords as turkishStops } from "@orama/stopwords/turkish";

const language = (stem: (word: string) => string, stopWords: string[]) => ({ stem, stopWords: new Set(stopWords) });

export const SNOWBALL = {
  dutch: language(dutch, dutchStops),
  french: language(french, frenchStops),
  german: language(german, germanStops),
  italian: language(italian, italianStops),
  portuguese: language(portuguese, portugueseStops),
  russian: language(russian, russianStops),
  spanish: language(spanish, spanishStops),
  turkish: language(turkish, turkishStops),
};
