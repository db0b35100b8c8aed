// The page's frame: the menu, the language and theme pickers, the toast, and the view that the address selects.
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { useLive } from "./live.ts";
import { browserLanguage, LANGUAGES, type Language, LanguageContext, useMessages } from "./messages/language.ts";
import { Badge, Select } from "./parts/controls.tsx";
import { Icon } from "./parts/icon.tsx";
import { Refused } from "./parts/states.tsx";
import { Count, Inline } from "./parts/text.tsx";
import { usePreference } from "./preferences.ts";
import { LiveContext } from "./requests.ts";
import { hrefOf, useRoute } from "./route.ts";
import { useShortcuts } from "./shortcuts.ts";
import type { Overview } from "./views/view.ts";
import { VIEWS, type View } from "./views/views.ts";

const TOAST_MS = 5000;
const THEMES = ["system", "light", "dark"] as const;
const LANGUAGE_NAMES = Object.fromEntries(Object.entries(LANGUAGES).map(([tag, { language }]) => [tag, language]));

function Menu({ current, overview }: { current: View; overview: Overview | undefined }) {
  const t = useMessages();
  const open = ({ name }: View) => location.assign(hrefOf({ view: name }));
  useShortcuts(Object.fromEntries(VIEWS.map((view, index) => [index + 1, () => open(view)])));
  return (
    <nav aria-label={t.shell.menu}>
      {VIEWS.map(({ name, icon, waiting }) => {
        const count = (overview && waiting?.count(overview)) ?? 0;
        return (
          <a key={name} href={hrefOf({ view: name })} aria-current={name === current.name && "page"}>
            <Icon name={icon} />
            {t.views[name]}
            {waiting && count > 0 && (
              <Badge tone={waiting.tone}>
                <Count of={count} />
              </Badge>
            )}
          </a>
        );
      })}
    </nav>
  );
}

function Preferences({ language, onLanguage }: ShellProps) {
  const t = useMessages();
  const [theme, setTheme] = usePreference("theme", THEMES, "system");
  useLayoutEffect(() => {
    document.documentElement.lang = language;
    document.documentElement.dataset.theme = theme;
  }, [language, theme]);
  return (
    <div class="preferences">
      <div>
        <Icon name="globe" />
        <Select<Language> label={t.shell.language} value={language} options={LANGUAGE_NAMES} onChange={onLanguage} />
      </div>
      <div>
        <Icon name="contrast" />
        <Select label={t.shell.theme} value={theme} options={t.shell.themes} onChange={setTheme} />
      </div>
    </div>
  );
}

function Toast({ report }: { report: { message: string } | undefined }) {
  const [expired, setExpired] = useState<typeof report>();
  useEffect(() => {
    const timer = setTimeout(() => setExpired(report), TOAST_MS);
    return () => clearTimeout(timer);
  }, [report]);
  return (
    <div class="toasts" role="status">
      {report && report !== expired && (
        <p class="toast">
          <Icon name="check" />
          <span>
            <Inline text={report.message} />
          </span>
        </p>
      )}
    </div>
  );
}

interface ShellProps {
  language: Language;
  onLanguage(language: Language): void;
}

function Shell(props: ShellProps) {
  const t = useMessages();
  const route = useRoute();
  const { overview, live, report } = useLive();
  const view = VIEWS.find(({ name }) => name === route.view) ?? VIEWS[0];
  const project = overview.data?.project;
  useEffect(() => {
    document.title = [t.views[view.name], project, "Kedge"].filter(Boolean).join(" · ");
  }, [t, view, project]);

  return (
    <div class="shell">
      <header class="rail">
        <div class="brand">
          <Icon name="anchor" />
          <div>
            <strong>Kedge</strong>
            <p>{project}</p>
          </div>
        </div>
        <Menu current={view} overview={overview.data} />
        <Preferences {...props} />
      </header>
      <div class="banner">
        <Refused failure={overview.failure} />
      </div>
      <main key={view.name}>
        <LiveContext value={live}>
          <view.Content route={route} overview={overview.data} />
        </LiveContext>
      </main>
      <Toast report={report} />
    </div>
  );
}

export function App() {
  const [language, setLanguage] = usePreference("language", Object.keys(LANGUAGES) as Language[], browserLanguage());
  return (
    <LanguageContext value={language}>
      <Shell language={language} onLanguage={setLanguage} />
    </LanguageContext>
  );
}
