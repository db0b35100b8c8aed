const NEEDED = /^(npm_config_(registry|cache)|https?_proxy|no_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|HF_ENDPOINT)$/i;

/** The variables that a download needs on this machine, and none of the others. */
export const networkEnv = () => Object.fromEntries(Object.entries(process.env).filter(([name]) => NEEDED.test(name)));
