import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { en, type Messages } from "./en.ts";
import { zhHans } from "./zh-hans.ts";

export const LANGUAGES = { en, "zh-Hans": zhHans } satisfies Record<string, Messages>;
export type Language = keyof typeof LANGUAGES;

export const browserLanguage = (): Language => (navigator.language.startsWith("zh") ? "zh-Hans" : "en");

export const LanguageContext = createContext<Language>("en");

export const useLanguage = (): Language => useContext(LanguageContext);

export const useMessages = (): Messages => LANGUAGES[useLanguage()];
