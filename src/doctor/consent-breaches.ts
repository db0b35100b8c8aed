import { parseYaml } from "../platform/yaml.ts";
import { sidecarOf } from "../store/brain/index.ts";
import { readStoreFile } from "../store/index.ts";
import { consentFile, IRREGULAR } from "../store/maintenance.ts";
import { isMemoryFile } from "./file-breaches.ts";
import type { Breach, Survey } from "./survey.ts";

interface Metadata {
  kind?: unknown;
  classification?: unknown;
  scope?: unknown;
  consent?: { has_consent?: unknown; consent_event?: unknown } | null;
  extra?: { shared_by?: unknown } | null;
}

const FRONT_MATTER = /^---\r?\n(.*?)\r?\n---(\r?\n|$)/s;

function textOf({ root, files }: Survey, path: string): string | undefined {
  const bytes = files.has(path) ? readStoreFile(root, path) : undefined;
  return bytes && bytes !== IRREGULAR ? new TextDecoder().decode(bytes) : undefined;
}

/** Parsing costs many times what reading does, so only metadata that could be about a person is parsed. */
function personnelMetadata(source: string | undefined): Metadata | undefined {
  if (!source || !/person|people/.test(source)) return undefined;
  const metadata: Metadata = parseYaml(source).value ?? {};
  const isAboutPeople = [metadata.scope]
    .flat()
    .some((scope) => typeof scope === "string" && scope.split("/").includes("people"));
  return metadata.kind === "person" || metadata.classification === "personnel" || isAboutPeople ? metadata : undefined;
}

function lackOfConsent(survey: Survey, path: string): Breach[] {
  const metadata =
    personnelMetadata(FRONT_MATTER.exec(textOf(survey, path) ?? "")?.[1]) ??
    personnelMetadata(textOf(survey, sidecarOf(path)));
  // A consent note stays with the machine that shared the memory, whose own doctor asks for it.
  if (!metadata || metadata.extra?.shared_by) return [];
  const paths = [path, sidecarOf(path)];
  const { has_consent, consent_event } = metadata.consent ?? {};
  if (has_consent !== true || !consent_event || typeof consent_event === "object") {
    return [{ message: `${path} is about a person, and states no consent.`, paths }];
  }
  const note = consentFile(String(consent_event));
  if (survey.files.has(note)) return [];
  return [{ message: `${path} cites ${note}, which is missing.`, paths: [...paths, note] }];
}

const memoryAt = ({ madeByKedge, recorded }: Survey, path: string) =>
  madeByKedge ? recorded.get(path)?.memory : undefined;

export function personnelWithoutConsent(survey: Survey): Breach[] {
  const others = [...survey.files].filter((path) => isMemoryFile(path) && !memoryAt(survey, path));
  return others.flatMap((path) => lackOfConsent(survey, path));
}

/** Checked apart from other files, because an agent can save a person memory, and must not freeze the store by it. */
export function personMemoriesWithoutConsent(survey: Survey): Breach[] {
  const people = [...survey.files].filter((path) => memoryAt(survey, path)?.kind === "person");
  return people.flatMap((path) => lackOfConsent(survey, path));
}
