// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the inputs quote shell and template syntax
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createRedactor } from "../../src/model/redaction/redact.ts";
import { scaled } from "../support/runs.js";
import {
  awsKey,
  awsSecretKey,
  digits,
  githubToken,
  hex,
  jwt,
  keyFence,
  password,
  privateKey,
  privateKeyLines,
  randomText,
} from "../support/secrets.js";

const redact = createRedactor();
const marker = (kind) => `[redacted:${kind}]`;
const uuid = [8, 4, 4, 4, 12].map((length, seed) => hex(length, seed)).join("-");

/** `§` in the template stands for the secret. */
function expectRemoved(template, secret, kind, redactor = redact) {
  const text = template.replaceAll("§", marker(kind));
  expect(redactor(template.replaceAll("§", () => secret))).toEqual({ text, kinds: [kind] });
  expect(redactor(text)).toEqual({ text, kinds: [] });
}

const TOKENS = [
  ["aws-access-key", "AKIA", awsKey().slice(4)],
  ["aws-access-key", "ASIA", awsKey().slice(4)],
  ...["ghp_", "gho_", "ghu_", "ghs_", "ghr_"].map((prefix) => ["github-token", prefix, randomText(36)]),
  ["github-token", "github_pat_", `${randomText(22)}_${randomText(59)}`],
  ["gitlab-token", "glpat-", randomText(20)],
  ["openai-key", "sk-", randomText(48)],
  ["openai-key", "sk-proj-", `${randomText(40)}_${randomText(60)}`],
  ["anthropic-key", "sk-ant-", `api03-${randomText(95)}`],
  ["openrouter-key", "sk-or-v1-", hex(64)],
  ["google-api-key", "AIza", randomText(35)],
  ["google-oauth-token", "ya29.", randomText(90)],
  ["google-oauth-token", "GOCSPX-", randomText(28)],
  ["slack-token", "xoxb-", `${digits(12)}-${digits(13)}-${randomText(24)}`],
  ["slack-token", "xapp-", `1-${randomText(11)}-${hex(64)}`],
  ["stripe-key", "sk_live_", randomText(24)],
  ["stripe-key", "whsec_", randomText(32)],
  ["npm-token", "npm_", randomText(36)],
  ["pypi-token", "pypi-AgE", randomText(120)],
  ["huggingface-token", "hf_", randomText(34)],
  ["sendgrid-key", "SG.", `${randomText(22)}.${randomText(43)}`],
  ["twilio-key", "SK", hex(32)],
  ["vault-token", "hvs.", randomText(90)],
  ["databricks-token", "dapi", hex(32)],
  ["digitalocean-token", "dop_v1_", hex(64)],
  ["docker-token", "dckr_pat_", randomText(27)],
  ["shopify-token", "shpat_", hex(32)],
  ["groq-key", "gsk_", randomText(52)],
  ["linear-key", "lin_api_", randomText(40)],
  ["tailscale-key", "tskey-", `auth-${randomText(12)}-${randomText(32)}`],
  ["discord-token", "MT", `${randomText(24)}.${randomText(6)}.${randomText(38)}`],
  ["telegram-token", "", `${digits(10)}:AA${randomText(33)}`],
  ["terraform-token", "", `${randomText(14)}.atlasv1.${randomText(67)}`],
  ["jwt", "", jwt()],
];

describe("tokens known by their format", () => {
  const places = [
    "§",
    "Use § now.",
    "TOKEN=§",
    '{"log":"a\\n§\\n"}',
    "notes/§",
    "tag_§",
    "密钥§。",
    "a%3D§",
    "\u001b[32m§\u001b[0m",
  ];
  test.each(TOKENS)("%s %s", (kind, prefix, rest) => {
    for (const place of places) expectRemoved(place, prefix + rest, kind);
  });

  test("an AWS secret key goes with the id beside it, and a commit hash stays", () => {
    expect(redact(`${awsKey()},${awsSecretKey()} in ${hex(40)}`)).toEqual({
      text: `${marker("aws-access-key")},${marker("aws-secret-key")} in ${hex(40)}`,
      kinds: ["aws-access-key", "aws-secret-key"],
    });
  });

  test("a kind is reported once", () => {
    expect(redact(`${githubToken(1)} ${githubToken(2)}`).kinds).toEqual(["github-token"]);
  });
});

describe("secrets known by their place", () => {
  test.each([
    "DB_PASSWORD=§",
    "export PGPASSWORD='§' && psql",
    "DB_PASSWORD_PROD=§ npm start",
    "SMTP_PASS=§",
    "ENV DB_PASSWORD §",
    "db:\n  password: §\n  host: x",
    "password: |\n  §\nhost: x",
    "- name: DB_PASSWORD\n  value: §",
    "spring.datasource.password = §",
    '{"password":"§","user":"a"}',
    JSON.stringify({ input: JSON.stringify({ password: "§", user: "a" }) }),
    JSON.stringify(JSON.stringify({ input: JSON.stringify({ password: "§" }) })),
    JSON.stringify({ file: "A=1\nDB_PASSWORD=§\nB=2" }),
    'const dbPassword = "§";',
    'const password: string = "§";',
    'password := "§"',
    "'password' => '§',",
    'config["password"] = "§"',
    'connect(user="a", password="§")',
    'const pw = process.env.DB_PASSWORD ?? "§";',
    'setPassword("§")',
    "<password>§</password>",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "https://example.com/login?user=a&password=§&next=1",
    "login --password § --verbose",
    "login --password=§",
    "curl -s -u admin:§ https://example.com",
    "curl https://example.com \\\n  --user 'admin:§'",
    "mysql -u root -p§ app",
    "mysqldump -p'§' app",
    "sshpass -p § ssh host",
    "redis-cli -h db -a § ping",
    "docker login -u a -p § example.com",
    "CREATE USER a IDENTIFIED BY '§';",
    "ALTER ROLE a WITH PASSWORD '§';",
    "machine example.com login a password §",
    "The password is §.",
    "the password for the staging database is `§`, ask Ana",
    "I changed the admin password to § today",
    "**Password:** §",
    "app:§@tcp(db:3306)/shop",
    "jdbc:oracle:thin:scott/§@db:1521:orcl",
    "db.internal:5432:shop:app:§",
    "define('DB_PASSWORD', '§');",
    'os.getenv("DB_PASSWORD", "§")',
    'server.login("ana", "§")',
    "echo § | docker login --password-stdin",
    "Password:\n§\nPort: 22",
    "use § as the password",
    "密码：§",
    "数据库密码是§，帮我连一下",
    "das Passwort ist §",
    "| User | Password |\n|---|---|\n| ana | § |",
    "user,password,role\nana,§,admin",
  ])("password in %j", (template) => {
    expectRemoved(template, password(), "password");
  });

  const word = ["sword", "fish"].join("");
  test.each([
    ["DB_PASSWORD=§", word],
    ["password: §", word],
    ["login --password §", word],
    ["the password is §", `${word}2`],
    ["password: §", digits(6)],
    ["The staging admin password is §", ["correct", "horse", "battery"].join("")],
    ["The password is §.", word],
    ["Seed phrase: §", "ripple lunar oak basket tiger moon"],
    ["the PIN is §", digits(4)],
    ["Das Passwort für den Server lautet §", `Sommer${digits(4)}!`],
    ["log in as ana / §", `Sommer${digits(4)}!`],
    ['password = "§"', `${word} horse battery`],
    ['password = "§"', `${word}\\"${word}`],
    ["DB_PASSWORD=§ next", `${word}@(4;b&c#`],
    ["DB_PASSWORD=§", `$${randomText(4)}7${word}`],
    ["DB_PASSWORD=§", randomText(3000)],
    ["PASSWORD=§", `пароль${digits(3)}`],
    ['password: "§', password()],
    ["password: §", `${password()}(${word}!`],
    ["password: §", `${password()}.${word}`],
    ["the password is §", ["correct", "horse", "battery", "staple"].join("-")],
  ])("awkward password %# in %j", (template, secret) => {
    expectRemoved(template, secret, "password");
  });

  const basic = Buffer.from(`admin:${password()}`).toString("base64");
  test.each([
    ["postgres://app:§@db/x", password(), "url-password"],
    ["postgres://app:§@db/x", "secret", "url-password"],
    ["redis://:§@cache:6379", password(), "url-password"],
    ["mongodb+srv://app:§@db/x?w=1", `${word}@#1`, "url-password"],
    ["amqp://app:§@mq", `${word}/${word}`, "url-password"],
    ["https://§@example.com/a.git", hex(40), "url-token"],
    ["https://x-access-token:§@github.com/a/b", githubToken(), "github-token"],
    ["https://example.com/a?sv=1&sig=§&se=2", `${randomText(40)}%3D`, "url-token"],
    ["https://example.com/a?access_token=§&b=2", randomText(24), "token"],
    ["https://hooks.slack.com/services/§", `T${digits(8)}/B${digits(8)}/${randomText(24)}`, "slack-webhook"],
    ["https://discord.com/api/webhooks/§", `${digits(18)}/${randomText(68)}`, "discord-webhook"],
    ["AccountName=a;AccountKey=§;EndpointSuffix=x", `${randomText(86)}==`, "azure-key"],
    ['curl -H "Authorization: Bearer §" x', randomText(32), "authorization"],
    ['{"Authorization": "Token §"}', hex(40), "authorization"],
    ["Proxy-Authorization: Basic §", basic, "authorization"],
    ["Authorization: §", randomText(32), "authorization"],
    ["send Bearer §.", randomText(32), "authorization"],
    ["send Basic §", basic, "authorization"],
    ["Cookie: theme=dark; sid=§; a=1", randomText(32), "cookie"],
    ["X-Api-Key: §", uuid, "api-key"],
    ["The API key is §.", hex(32), "api-key"],
    ["aws_secret_access_key = §", awsSecretKey(), "aws-secret-key"],
    ["aws configure set aws_secret_access_key §", awsSecretKey(), "aws-secret-key"],
    ["TWILIO_AUTH_TOKEN=§", hex(32), "token"],
    ["//registry.npmjs.org/:_authToken=§", uuid, "token"],
    ['{"auth": "§"}', basic, "secret"],
    ["client_secret: §", randomText(32), "secret"],
    ["SECRET_KEY_BASE=§", hex(128), "secret"],
    ["**Secret key:** §", password(), "secret"],
    ['{"SecretString":"§"}', password(), "secret"],
    ["AZURE_OPENAI_KEY=§", hex(32), "secret"],
    ["ACME_LICENCE=§", randomText(32), "secret"],
    ["I rotated the token, the new one is §.", hex(32), "token"],
    ["tls.key: §", Buffer.from(privateKey()).toString("base64"), "private-key"],
    ["url: §", Buffer.from(`postgres://app:${password()}@db/x`).toString("base64"), "url-password"],
    ["kind: ConfigMap\ndata:\n  mode: fast\n---\nkind: Secret\ndata:\n  gateway: §\ntype: Opaque", hex(12), "secret"],
    ["ACME_KEY=§", randomText(32), "secret"],
  ])("%j", (template, secret, kind) => {
    expectRemoved(template, secret, kind);
  });
});

describe("private keys", () => {
  const lines = privateKeyLines();
  const cut = lines.slice(0, -1);
  const pgp = (side) => keyFence(side, "PGP").replace("KEY", "KEY BLOCK");
  test.each([
    ...["RSA", "EC", "OPENSSH", "ENCRYPTED", ""].map((label) => [`labelled "${label}"`, privateKey(label)]),
    ["PGP", [pgp("BEGIN"), "Version: 2", "", ...lines.slice(1, -1), pgp("END")].join("\n")],
    ["with CRLF", lines.join("\r\n")],
    ["with escaped line ends", lines.join("\\n")],
    ["on one line", lines.join(" ")],
    ["cut off", cut.join("\n")],
    ["cut off, with CRLF", cut.join("\r\n")],
    ["cut off, escaped twice", cut.join("\\\\n")],
    ["cut off, in a numbered listing", cut.map((line, at) => (at ? `  ${at}\t${line}` : line)).join("\n")],
    ["cut off, after headers", [cut[0], "Proc-Type: 4,ENCRYPTED", "", ...cut.slice(1)].join("\n")],
    ["without its start", lines.slice(1).join("\n")],
    ["PuTTY", ["Private-Lines: 3", ...cut.slice(1)].join("\n")],
  ])("%s", (_, key) => {
    expectRemoved("Before:\n§\nThe rest stays.", key, "private-key");
    expectRemoved('{"private_key": "§", "id": 1}', key, "private-key");
  });
});

describe("private sections", () => {
  test.each([
    ["a § b", "<private>x</private>"],
    ["a § b", "<PRIVATE>x\ny</Private >"],
    ["a § b", "<private>x<private>y</private>z</private>"],
    ["a § b §", "<private>x</private>"],
    ["a § b", "<private> is what Ana earns</private>"],
    ["a §", "<private>never\nclosed"],
    ["a </private> §", "<private>x</private>"],
    ["a § b", `<private>${awsKey()} ${marker("jwt")}</private>`],
  ])("case %#", (template, section) => {
    expectRemoved(template, section, "private");
  });
});

test.each([
  `Fixed in ${hex(40)} and ${hex(7)}`,
  `image@sha256:${hex(64)}`,
  `request ${uuid}`,
  `"integrity": "sha512-${randomText(86)}=="`,
  `cache_key: ${hex(40)}`,
  `idempotencyKey: "${uuid}"`,
  `token_id=${uuid}`,
  `the token fix is ${hex(40)}`,
  `Fixed auth ${hex(40)}`,
  `publicKey: "${randomText(44)}"`,
  `A key starts with ${keyFence("BEGIN")} and ends with ${keyFence("END")}.`,
  "password = getPassword()",
  "password = await prompt.ask()",
  "token: string",
  "password: string;",
  "password?: Uint8Array",
  "function login(password: SecretString, token: Token2) {}",
  "connect(password=password, token=args.token)",
  "{ password: hashedPassword, apiKey: config.apiKey }",
  "const apiKey = process.env.API_KEY",
  'API_KEY=os.getenv("API_KEY")',
  "password: ${DB_PASSWORD}",
  "DB_PASSWORD=$DB_PASSWORD",
  "token: ${{ secrets.GITHUB_TOKEN }}",
  "TOKEN=$(gh auth token)",
  "DB_PASSWORD=\nDB_HOST=localhost",
  "DB_PASSWORD_FILE=/run/secrets/db",
  "PWD=/home/ana/app2",
  "max_tokens=4096",
  "MAX_TOKEN=4096",
  "--token <your-token>",
  "API_KEY=your-api-key-here",
  "password: ********",
  'password: "Password is required"',
  'log("password: " + password + "!")',
  'typeof password === "string"',
  'token: "identifier"',
  'credentials: "same-origin"',
  '"js-tokens": "^4.0.0", "next-auth": "5.0.0-beta.4"',
  "the password is hashed with bcrypt",
  "the password is SHA-256 hashed",
  "the password is base64-encoded",
  "password: must be rotated monthly",
  "the --password flag is deprecated",
  "docker login --password-stdin",
  "--- PASS: TestLogin2 (0.00s)",
  "Authorization: Bearer $TOKEN",
  "Authorization: Bearer <token>",
  "Use Bearer authentication or basic authentication",
  "git@github.com:a/b",
  "ssh://git@github.com:22/a/b",
  "http://localhost:3000/@scope/name",
  "postgres://user:${PASSWORD}@db/x",
  "mysql -u root -p app",
  "mysql -P3306 && mkdir -pv a",
  "docker run -u 1000:1000 -p 80:80 mysql",
  "task-runner-configuration-for-sk-learn-pipeline-version-2",
  "npm_config_registry and hf_hub_download",
  "Map<privateKey, string>",
  "tokenValue = scanMinimumNumberOfHexDigits(1, true)",
  "var token = this$1$1.getToken();",
  "progressToken: ProgressTokenSchema$1",
  "password = s3Client.getPassword(userId)",
  "private_key: PKCS7PrivateKeyTypes,",
  'find_user_pass("Some Realm")',
  "arn:aws:secretsmanager:us-west-2:123456789012:secret:Database-a1b2c3",
  "a library identified by 'name'",
  "s3_session_auth=s3_session_auth,",
  'user_pass = "%s:%s" % pair',
  '"output_token": "Jobs[-1].JobId"',
  `"ClientRequestToken": "${uuid}"`,
  "**Secret Manager:** holds the bot's credentials.",
  "We moved the password to 1Password.",
  "The k8s secret: payments-db-v2 holds the DSN.",
  "Design token: color-primary-500",
  "Fields marked `<private>` are skipped. Deploys go out on Tuesdays.",
  "The <private> tag hides text. Deploys go out on Tuesdays.",
  "The password is wrong, or the password is optional.",
  "Fields marked <private> are skipped. Deploys go out on Tuesdays.",
  "Das Passwort ist abgelaufen",
  "Pin urllib3 to 2.2.1 until the proxy is upgraded.",
  `The deploy key is ssh-ed25519 AAAAC3${randomText(62)}`,
  `SHEET_ID=${randomText(44)}`,
  `ids = ["${randomText(20, 1)}", "${randomText(20, 2)}"]`,
  `tls.crt: ${Buffer.from(`-----BEGIN CERTIFICATE-----\n${randomText(64)}`).toString("base64")}`,
  "",
])("ordinary text %# survives", (text) => {
  expect(redact(text)).toEqual({ text, kinds: [] });
});

describe("the owner's patterns", () => {
  test.each([
    ["customer", "CUST-\\d{6}", "for § only", "CUST-123456"],
    ["Code name", "red\\w+|name", "the § plan", "redwood"],
    ["whole-line", "^internal .*$", "a\n§\nb", "internal note"],
    ["repeated", "(?:ab)+c", "x § y", "ababc"],
    ["sometimes-empty", "(?<=id )\\d*", "id § id x", "42"],
  ])("%s", (name, pattern, template, secret) => {
    expectRemoved(template, secret, name, createRedactor([{ name, pattern }]));
  });

  const refusal = (name) =>
    expect.objectContaining({ code: "INVALID_SETTINGS", message: expect.stringContaining(name) });
  test.each([
    { name: "unbalanced", pattern: "(" },
    { name: "matches-nothing", pattern: "a*" },
    { name: "blank", pattern: "" },
    { name: "bad]name", pattern: "a" },
  ])("$name is refused by name", (pattern) => {
    expect(() => createRedactor([pattern])).toThrow(refusal(pattern.name));
  });

  test("a refusal does not repeat the pattern", () => {
    expect(() => createRedactor([{ name: "a", pattern: "bluebird(" }])).toThrow(/^(?!.*bluebird)/);
  });

  test.each(["(a+)+$", "a*a*a*a*a*a*a*a*b"])("%s is stopped, not left to hang", (pattern) => {
    const redactor = createRedactor([{ name: "runaway", pattern }]);
    expect(() => redactor(`${"a".repeat(500)}!`)).toThrow(refusal("runaway"));
    expect(redactor("fine").text).toBe("fine");
  });

  test("text that gives up one secret a pass loses its remainder", () => {
    const redactor = createRedactor([{ name: "x", pattern: "\\bq" }]);
    expect(redactor(`keep ${"q".repeat(50_000)}`).text).toMatch(/^keep (\[redacted:x\]){8}$/);
  });
});

const FRAGMENTS = [
  ..."a 7 - _ . : = / @ \\ \" ' ` [ ] ( & ; $ < > \n".split(" "),
  ...[" ", "\\n", "://", "://a:", "sk-", "eyJ", "eyJ-", "%20eyJ", "pass", "password", "password=", "token="],
  ...['password="', "token: ", " is ", "--password ", "curl -u ", "curl -u a:", "mysql -p", "Bearer "],
  ...[
    "key ",
    "|password",
    "密码",
    "a:b@",
    "Authorization: ",
    "Cookie: a=",
    "?key=",
    "<private>",
    "</private>",
    "[redacted:",
    marker("password"),
  ],
  ...[keyFence("BEGIN"), keyFence("END"), "Private-Lines: 1 ", awsKey(), githubToken(), jwt(), password()],
];

describe("hostile input", () => {
  // In the long round, far above the limit on a body, so that a quadratic rule shows as a hang.
  const size = scaled(256 * 1024);
  test.each(FRAGMENTS.map((fragment, at) => [at, fragment]))("fragment %i repeated", (_, fragment) => {
    const { text } = redact(`${fragment.repeat(size / fragment.length)} ${githubToken(9)}`);
    expect(text.includes(githubToken(9))).toBe(false);
  });

  // A value is judged by patterns of its own, which run away only when its end does not fit them.
  test.each(FRAGMENTS.map((fragment, at) => [at, fragment]))("fragment %i repeated in a value", (_, fragment) => {
    const { text } = redact(`password = "a${fragment.repeat(180 / fragment.length)}a" ${githubToken(9)}`);
    expect(text.includes(githubToken(9))).toBe(false);
  });

  test.each(["xxxx", "ghp_xxxx", "sk-live_XXXX", "my__xxx"])("%s is a mask, and stays", (mask) => {
    expect(redact(`password = "${mask}"`).kinds).toEqual([]);
  });
});

describe("properties", () => {
  const part = fc.oneof({ arbitrary: fc.constantFrom(...FRAGMENTS), weight: 9 }, fc.string());
  const noise = fc.array(part, { maxLength: 14 }).map((parts) => parts.join(""));
  const check = (...property) => fc.assert(fc.property(...property), { seed: 2026, numRuns: scaled(3000) });

  test.each([
    ["built-in rules", []],
    ["patterns that match markers", [{ name: "Wide", pattern: "\\S{25}|red|\\]." }]],
  ])("redacting twice changes nothing: %s", (_, patterns) => {
    const redactor = createRedactor(patterns);
    check(noise, (input) => {
      const { text, kinds } = redactor(input);
      expect(kinds.length > 0).toBe(text !== input);
      expect(redactor(text)).toEqual({ text, kinds: [] });
    });
  });

  test("no surroundings hide a token", () => {
    check(noise, fc.constantFrom(...TOKENS), noise, (before, [, prefix, rest], after) => {
      fc.pre(!(before + after).includes(prefix + rest));
      expect(redact(`${before} ${prefix}${rest} ${after}`).text).not.toContain(prefix + rest);
    });
  });

  test("hashes and UUIDs in a sentence survive", () => {
    const hash = fc.tuple(fc.constantFrom(7, 40, 64), fc.nat()).map(([length, seed]) => hex(length, seed));
    check(fc.oneof(fc.uuid(), hash), (id) => {
      expect(redact(`The token bug came in with ${id}.`).kinds).toEqual([]);
    });
  });
});
