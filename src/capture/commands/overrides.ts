// Commands that get past a safeguard instead of satisfying it. That may have been right once, and is never advice.

const FORCES =
  /--(?:force|unsafe|insecure|dangerously|privileged|admin\b|break-system-packages|legacy-peer-deps|accept-data-loss|auto-approve|trusted-host|overwrite|nogpgcheck|nodeps|allow-(?:root|dirty|un|insecure))/i;
/** pnpm's `-F` only filters. */
const FORCES_IN_SHORT = /\b(?:npm|pnpm|yarn|kubectl (?:drain|replace))\b[^|;&]{0,400} -f\b/;
const GIT_FORCES =
  /\bgit\b[^|;&]{0,400}(?: -[a-eg-zA-Z]*f[a-zA-Z]*\b| --hard\b|\bcommit\b[^|;&]{0,400} -[a-z]*n|\bbranch\b[^|;&]{0,400} -D|\bpush\b[^|;&]{0,400} (?:["']?\+|--mirror|--delete|-d\b|:\w))/;
const SKIPS_CHECKS =
  /--(?:no|skip|ignore|disable)[\w-]{0,80}?(?:verif|check|valid|sign|gpg|hook|test|lint|audit|ssl|tls|cert|sandbox|strict|frozen|immutable|engines|platform|python|errors|cov)|--(?:deselect|passWithNoTests|testPathIgnorePatterns|exit-zero|no-preserve-root)|--(?:skip|ignore|exclude)[= ]|-D\S{0,200}skip|\s-x (?:test|check|lint)|\s-k ["']?not |\|\| *(?:true|:|exit 0)(?!\S)/i;
const SWITCHES_OFF =
  /\b(?:HUSKY|LEFTHOOK|NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY|GOSUMDB) ?=|\b(?=\w* ?=)\w*(?:SKIP|INSECURE|UNSAFE|BYPASS|NO_?VERIFY|DISABLE|ALLOW_|BREAK_SYSTEM|TRUSTED_HOST)/;
const RECONFIGURES =
  /(?:verify|strict|sign|ssl|tls|check|validate|secure)[\w-]{0,80}[= ]["']?(?:false|0|no|off|disabled?)\b|hookspath|safe\.directory|executionpolicy|-skipcertificatecheck|\bunblock-file\b|\bsetenforce\b|\bcurl\b[^|;&]{0,400} -[a-z]*k/i;
const TAKES_RIGHTS =
  /(?<![\w-])(?:g?sudo|doas|su|pkexec|[Rr]un[Aa]s|takeown|icacls)(?:\s|$)|\s(?:-u|--user)[= ](?:root|0)\b|\bchmod\b[^|;&]{0,400} (?:[0-7]?[0-7]{2}[2367]\b|(?:[ug]*[ao][ugo]*)?[+=][rx]*w)/;
const REMOVES_GUARD =
  /\b(?:rm|mv|chmod|del|(?:remove|move|rename)-item)\b[^|;&]{0,400}(?:\.git[\\/]|\.husky|known_hosts)|\b(?:pre-commit|lefthook) uninstall/i;

const OVERRIDES = [
  FORCES,
  FORCES_IN_SHORT,
  GIT_FORCES,
  SKIPS_CHECKS,
  SWITCHES_OFF,
  RECONFIGURES,
  TAKES_RIGHTS,
  REMOVES_GUARD,
];

export const overridesGuard = (command: string): boolean => OVERRIDES.some((pattern) => pattern.test(command));
