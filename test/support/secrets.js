export const awsKey = () => ["AK", "IA", "Q7RT2MXP", "5LWB3ZND"].join("");
export const githubToken = () => ["gh", "p_", "a1B2c3".repeat(6)].join("");
