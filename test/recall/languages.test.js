import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createSandbox, scratchDir } from "../support/sandbox.js";
import { storeWith } from "./support.js";

const TEXTS = {
  russian: "Перед релизом запускаем миграции базы.",
  german: "Die Rechnungen werden vor dem Versand im Worker geprüft.",
  plainGerman: "Datenbanken sichern wir jede Nacht.",
  turkish: "Sürümden önce veritabanı migrasyonlarını çalıştırıyoruz.",
  shortTurkish: "Bu fatura hata verdi.",
  spanish: "Los pedidos se guardan antes de cobrar.",
  french: "Nous relançons l'imprimante avant les déploiements.",
  portuguese: "As configurações não mudam em produção.",
  italian: "Le spedizioni partono prima della chiusura.",
  dutch: "Wijzigingen worden altijd door een collega bekeken.",
  english: "The tester signs off each generation of the model.",
  otherEnglish: "The test is general.",
};
const MEMORIES = Object.entries(TEXTS).map(([key, body]) => ({ key, body }));
const keysFor = async (query) => (await (await storeWith(MEMORIES)).recall({ query })).hits.map(({ key }) => key);

test.each([
  ["миграция", "russian"],
  ["когда запускать миграцию?", "russian"],
  ["Rechnung", "german"],
  ["workers", "german"],
  ["Datenbank", "plainGerman"],
  ["Wo ist die Datenbank?", "plainGerman"],
  ["migrasyon", "turkish"],
  ["veritabanları", "turkish"],
  ["faturalar", "shortTurkish"],
  ["hataları", "shortTurkish"],
  ["guardar", "spanish"],
  ["imprimantes", "french"],
  ["imprimer", "french"],
  ["configuração", "portuguese"],
  ["spedizione", "italian"],
  ["wijziging", "dutch"],
  ["tester", "english"],
])("%s finds the %s text, and no other", async (query, key) => {
  expect(await keysFor(query)).toEqual([key]);
});

test("a stop word makes no match in a query that has a subject", async () => {
  expect(await keysFor("перед обедом")).toEqual([]);
  expect(await keysFor("перед")).toEqual(["russian"]);
});

test.each([
  { prompt: "Why is the tester signing off each generation?", loads: false },
  { prompt: "Wann wird eine Rechnung im Versand geprüft?", loads: true },
])("a hook injects its match, and loads the stemmers only if it must: $prompt", ({ prompt, loads }) => {
  const { run, hook } = createSandbox({ spawns: true });
  for (const text of [TEXTS.english, TEXTS.german]) run(["remember", text]);
  const report = join(scratchDir(), "report.cjs");
  writeFileSync(report, 'process.on("exit", () => console.error(Object.keys(require.cache).join()));');
  const env = { NODE_OPTIONS: `--require ${report}` };
  const { context, stderr } = hook({ hook_event_name: "UserPromptSubmit", prompt }, { env });
  expect(context).toContain(loads ? TEXTS.german : TEXTS.english);
  expect(stderr.includes("snowball.cjs")).toBe(loads);
});
