// Finds the keys and tokens of known services by their prefix or shape, such as GitHub's `ghp_` or a JWT.
import { allMatches, matchAt, type Span, tailSpan } from "./spans.ts";
import { looksRandom } from "./values.ts";

interface Format {
  kind: string;
  /** The prefixes, separated by spaces. */
  prefixes: string;
  /** What follows the prefix. It must not read far and then fail, or repeated prefixes would cost quadratic time. */
  rest: RegExp;
  /** The prefix also starts ordinary names, so the rest must look random. */
  ambiguous?: true;
}

const ALPHANUMERIC = /[A-Za-z\d]{20}[A-Za-z\d]*/y;
const LONG_ALPHANUMERIC = /[A-Za-z\d]{30}[A-Za-z\d]*/y;
const URL_SAFE = /[\w-]{20}[\w-]*/y;
const DOTTED = /[\w-]{20}(?:[\w.-]*[\w-])?/y;
const BASE64 = /[\w+/-]{30}[\w+/=-]*/y;
const HEX = /[a-f\d]{32}[a-f\d]*(?![A-Za-z])/y;

// biome-ignore format: one format a line
const FORMATS: readonly Format[] = [
  { kind: "age-secret-key", prefixes: "AGE-SECRET-KEY-1", rest: LONG_ALPHANUMERIC },
  { kind: "airtable-token", prefixes: "pat", rest: /[A-Za-z\d]{14}\.[a-f\d]{64}/y },
  { kind: "alibaba-access-key", prefixes: "LTAI", rest: /[A-Za-z\d]{12,20}(?![A-Za-z\d+/])/y, ambiguous: true },
  { kind: "anthropic-key", prefixes: "sk-ant-", rest: URL_SAFE },
  { kind: "artifactory-key", prefixes: "AKCp cmVmdGtu", rest: LONG_ALPHANUMERIC },
  { kind: "atlassian-token", prefixes: "ATATT3 ATCTT3", rest: BASE64 },
  { kind: "aws-access-key", prefixes: "AKIA ASIA ABIA ACCA", rest: /[A-Z\d]{16}(?![A-Za-z\d])/y },
  { kind: "aws-bedrock-key", prefixes: "ABSKQmVkcm9j bedrock-api-key-", rest: BASE64, ambiguous: true },
  { kind: "brevo-key", prefixes: "xkeysib- xsmtpsib-", rest: URL_SAFE },
  { kind: "buildkite-token", prefixes: "bkua_", rest: HEX },
  { kind: "circleci-token", prefixes: "CCIPAT_ CCIPRJ_", rest: URL_SAFE },
  { kind: "crates-token", prefixes: "cio", rest: /[A-Za-z\d]{32}(?![\w+/=])/y, ambiguous: true },
  { kind: "databricks-token", prefixes: "dapi", rest: /[a-f\d]{32}(?:-\d)?/iy },
  { kind: "digitalocean-token", prefixes: "dop_v1_ doo_v1_ dor_v1_", rest: HEX },
  { kind: "docker-token", prefixes: "dckr_pat_ dckr_oat_", rest: URL_SAFE },
  { kind: "doppler-token", prefixes: "dp.pt. dp.st. dp.sa. dp.ct.", rest: /(?:[\w-]{2,35}\.)?[A-Za-z\d]{40,44}/y },
  { kind: "dynatrace-token", prefixes: "dt0c01.", rest: DOTTED },
  { kind: "facebook-token", prefixes: "EAA", rest: /[A-Za-z\d]{100}[A-Za-z\d]*/y, ambiguous: true },
  { kind: "figma-token", prefixes: "figd_", rest: URL_SAFE },
  { kind: "fly-token", prefixes: "fo1_ fm1a_ fm1r_ fm2_", rest: BASE64, ambiguous: true },
  { kind: "github-token", prefixes: "ghp_ gho_ ghu_ ghs_ ghr_", rest: /\d{1,12}_eyJ[\w.-]*[\w-]|[A-Za-z\d]{20}\w*|\w{36}\w*/y },
  { kind: "github-token", prefixes: "github_pat_", rest: /[A-Za-z\d]{20}\w*|\w{82}\w*/y },
  { kind: "gitlab-token", prefixes: "glpat- gldt- glrt- glrtr- glptt- glcbt- glft- glimt- glagent- gloas- glsoat- glffct- GR1348941", rest: DOTTED },
  { kind: "google-api-key", prefixes: "AIza", rest: /[\w-]{35}[\w-]*/y },
  { kind: "google-oauth-token", prefixes: "ya29. GOCSPX-", rest: DOTTED },
  { kind: "google-oauth-token", prefixes: "1//0", rest: URL_SAFE, ambiguous: true },
  { kind: "grafana-token", prefixes: "glsa_ glc_", rest: BASE64, ambiguous: true },
  { kind: "groq-key", prefixes: "gsk_", rest: LONG_ALPHANUMERIC },
  { kind: "heroku-token", prefixes: "HRKU-", rest: URL_SAFE },
  { kind: "huggingface-token", prefixes: "hf_ api_org_", rest: LONG_ALPHANUMERIC },
  { kind: "kedge-hub-token", prefixes: "kedge_hub_", rest: /[a-f\d]{64}/y },
  { kind: "langsmith-key", prefixes: "lsv2_pt_ lsv2_sk_", rest: URL_SAFE },
  { kind: "linear-key", prefixes: "lin_api_ lin_oauth_", rest: /\w{30}\w*/y },
  { kind: "mailgun-key", prefixes: "key-", rest: /(?<![\w-]key-)[a-f\d]{32}(?![\w-])/y },
  { kind: "netlify-token", prefixes: "nfp_", rest: LONG_ALPHANUMERIC },
  { kind: "new-relic-key", prefixes: "NRAK- NRII-", rest: URL_SAFE },
  { kind: "notion-token", prefixes: "ntn_ secret_", rest: /[A-Za-z\d]{43}[A-Za-z\d]*/y },
  { kind: "npm-token", prefixes: "npm_", rest: /\w{30}\w*/y, ambiguous: true },
  { kind: "nuget-key", prefixes: "oy2", rest: /[a-z\d]{43}(?![A-Za-z\d])/y },
  { kind: "onepassword-token", prefixes: "ops_eyJ", rest: BASE64 },
  { kind: "openai-key", prefixes: "sk-proj- sk-svcacct- sk-admin-", rest: /[\w-]{32}[\w-]*/y },
  { kind: "openai-key", prefixes: "sk-", rest: URL_SAFE, ambiguous: true },
  { kind: "openrouter-key", prefixes: "sk-or-v1-", rest: ALPHANUMERIC },
  { kind: "openshift-token", prefixes: "sha256~", rest: URL_SAFE },
  { kind: "perplexity-key", prefixes: "pplx-", rest: LONG_ALPHANUMERIC },
  { kind: "pinecone-key", prefixes: "pcsk_", rest: URL_SAFE, ambiguous: true },
  { kind: "planetscale-token", prefixes: "pscale_tkn_ pscale_pw_ pscale_oauth_", rest: DOTTED },
  { kind: "postman-key", prefixes: "PMAK-", rest: URL_SAFE },
  { kind: "pulumi-token", prefixes: "pul-", rest: HEX },
  { kind: "pypi-token", prefixes: "pypi-AgE", rest: URL_SAFE },
  { kind: "replicate-token", prefixes: "r8_", rest: LONG_ALPHANUMERIC },
  { kind: "resend-key", prefixes: "re_", rest: /[A-Za-z\d]{8}_[A-Za-z\d]{24}\b/y, ambiguous: true },
  { kind: "rubygems-key", prefixes: "rubygems_", rest: HEX },
  { kind: "sendgrid-key", prefixes: "SG.", rest: /[\w-]{16,32}\.[\w-]{30}[\w-]*/y },
  { kind: "sentry-token", prefixes: "sntrys_ sntryu_", rest: BASE64 },
  { kind: "shopify-token", prefixes: "shpat_ shpca_ shppa_ shpss_", rest: LONG_ALPHANUMERIC },
  { kind: "slack-token", prefixes: "xoxa- xoxb- xoxc- xoxd- xoxe- xoxo- xoxp- xoxr- xoxs- xoxe.xoxb- xoxe.xoxp- xapp-", rest: /\d[\w-]{9}[\w-]*|[A-Za-z\d%]{20}[\w%-]*/y },
  { kind: "sonar-token", prefixes: "squ_ sqp_ sqa_", rest: HEX },
  { kind: "sourcegraph-token", prefixes: "sgp_", rest: URL_SAFE, ambiguous: true },
  { kind: "square-token", prefixes: "sq0atp- sq0csp-", rest: URL_SAFE },
  { kind: "stripe-key", prefixes: "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_", rest: /[A-Za-z\d]{16}[A-Za-z\d]*/y },
  { kind: "stripe-key", prefixes: "whsec_", rest: /[A-Za-z\d+/]{24}[A-Za-z\d+/=]*/y },
  { kind: "supabase-key", prefixes: "sbp_ sb_secret_", rest: URL_SAFE, ambiguous: true },
  { kind: "tailscale-key", prefixes: "tskey-", rest: URL_SAFE, ambiguous: true },
  { kind: "twilio-key", prefixes: "SK", rest: /[a-f\d]{32}(?![A-Za-z\d])/y },
  { kind: "vault-token", prefixes: "hvs. hvb. hvr.", rest: URL_SAFE },
  { kind: "vercel-token", prefixes: "vcp_ vci_ vca_ vcr_ vck_", rest: ALPHANUMERIC, ambiguous: true },
  { kind: "xai-key", prefixes: "xai-", rest: LONG_ALPHANUMERIC },
];

/** Formats with no prefix of their own. The secret is the first group, or else the whole match. */
// biome-ignore format: one format a line
const SHAPES: readonly { kind: string; hint: string; shape: RegExp }[] = [
  // Exempt from the pattern check: the dots are looked for first, once a word, so no scan from an "eyJ" can fail.
  { kind: "jwt", hint: "eyJ", shape: /(?<![\w-])(?=[\w-]+\.(?!\.\.)[\w-]*\.)[\w-]*?(?:(?<![A-Za-z\d])|(?<=\\[nrt]|%[\dA-F]{2}|[[;]\d\d?m))(eyJ[\w-]{8}[\w-]*\.[\w-]*\.[\w-]*(?:\.[\w-]+\.[\w-]{16}[\w-]*)?)/g },
  { kind: "slack-webhook", hint: "hooks.slack.com", shape: /hooks\.slack\.com\/(?:services|workflows|triggers)\/(T\w{2,40}\/[\w/]{20,200})/g },
  { kind: "discord-webhook", hint: "/api/webhooks/", shape: /discord(?:app)?\.com\/api\/webhooks\/(\d{10,25}\/[\w-]{30,200})/g },
  { kind: "teams-webhook", hint: ".webhook.office.com", shape: /\.webhook\.office\.com\/webhookb2\/([\w@/-]{60,400})/g },
  { kind: "discord-token", hint: ".", shape: /(?:(?<![A-Za-z\d])|(?<=\\[nrt]|%[\dA-F]{2}|[[;]\d\d?m))[MNO][DTjz][\w-]{22,26}\.[\w-]{6}\.[\w-]{27,40}(?![\w-])/g },
  { kind: "telegram-token", hint: ":AA", shape: /(?<!\d)\d{6,12}:AA[\w-]{30,40}/g },
  { kind: "terraform-token", hint: ".atlasv1.", shape: /[A-Za-z\d]{14}\.atlasv1\.[\w=-]{40,200}/g },
  { kind: "mailchimp-key", hint: "-us", shape: /\b[a-f\d]{32}-us\d\d?\b/g },
  { kind: "azure-key", hint: "Key=", shape: /(?:Account|SharedAccess)Key=([A-Za-z\d+/]{20,200}={0,2})/g },
  { kind: "azure-key", hint: "Q~", shape: /(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{31,34}/g },
];

// An AWS secret key has no prefix, but it is nearly always pasted beside its id.
const AWS_SECRET = /(?<![\w+/])[A-Za-z\d+/]{40}(?![\w+/=])/g;

// Every format has an unbroken run this long, and most prose has none.
const LONG_RUN = /(?:^|[^\w+/-])[\w+/-]{16}/;

let prefixIndex: { formats: Map<string, Format>; anyPrefix: RegExp } | undefined;

function indexPrefixes() {
  const formats = new Map(FORMATS.flatMap((format) => format.prefixes.split(" ").map((prefix) => [prefix, format])));
  const longestFirst = [...formats.keys()].sort((a, b) => b.length - a.length);
  return { formats, anyPrefix: new RegExp(longestFirst.join("|").replaceAll(".", "\\."), "g") };
}

// The start of a word, also after an escaped line end, a URL escape or a terminal colour.
const WORD_START = /(?<![A-Za-z\d])|(?<=\\[nrt]|%[\dA-F]{2}|\[[\d;]{1,12}m)/y;

/** Keys and tokens that their format gives away, wherever they stand. */
export function findProviderTokens(text: string): Span[] {
  if (!LONG_RUN.test(text)) return [];
  const spans = findPrefixed(text);
  if (spans.some(({ kind }) => kind === "aws-access-key")) {
    for (const match of allMatches(AWS_SECRET, text)) {
      if (/[A-Z]/.test(match[0]) && looksRandom(match[0].replaceAll("/", "")))
        spans.push(tailSpan(match, match[0], "aws-secret-key"));
    }
  }
  for (const { kind, hint, shape } of SHAPES) {
    if (!text.includes(hint)) continue;
    for (const match of allMatches(shape, text)) spans.push(tailSpan(match, match[1] ?? match[0], kind));
  }
  return spans;
}

function findPrefixed(text: string): Span[] {
  prefixIndex ??= indexPrefixes();
  const { formats, anyPrefix } = prefixIndex;
  const spans: Span[] = [];
  anyPrefix.lastIndex = 0;
  for (let match = anyPrefix.exec(text); match; match = anyPrefix.exec(text)) {
    const format = formats.get(match[0]);
    if (!format || matchAt(WORD_START, text, match.index) === undefined) continue;
    const rest = matchAt(format.rest, text, anyPrefix.lastIndex);
    if (!rest) continue;
    anyPrefix.lastIndex += rest.length;
    if (!format.ambiguous || looksRandom(rest))
      spans.push({ start: match.index, end: anyPrefix.lastIndex, kind: format.kind });
  }
  return spans;
}
