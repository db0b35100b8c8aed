const is = (freshness) => (fact) => fact.freshness === freshness;
const byRule = (fact) => fact.staleByRule;

const COLUMNS = [
  { title: "false stale", truth: "false", counts: is("stale"), atLeast: 95 },
  { title: "true stale", truth: "true", counts: is("stale"), atMost: 3 },
  { title: "true drifted", truth: "true", counts: is("drifted"), atMost: 15 },
  { title: "unanchored", counts: is("unanchored") },
  { title: "unknown", counts: is("unknown") },
  { title: "40%: false stale", truth: "false", counts: byRule },
  { title: "40%: true stale", truth: "true", counts: byRule },
];

function measure(facts, { truth, counts }) {
  const among = facts.filter((fact) => !truth || fact.truth === truth);
  const count = among.filter(counts).length;
  const percent = (100 * count) / among.length;
  return { percent, text: among.length > 0 ? `${percent.toFixed(1)}% ${count}/${among.length}` : "-" };
}

/** One line for each group of facts, given as [label, facts]. */
export function table(groups) {
  const rows = [
    ["", ...COLUMNS.map(({ title }) => title)],
    ...groups.map(([label, facts]) => [label, ...COLUMNS.map((column) => measure(facts, column).text)]),
  ];
  const width = (column) => Math.max(...rows.map((row) => row[column].length));
  const pad = (cell, column) => (column === 0 ? cell.padEnd(width(0)) : cell.padStart(width(column)));
  return rows.map((row) => row.map(pad).join("  ")).join("\n");
}

export function targets(facts) {
  return COLUMNS.filter(({ atLeast, atMost }) => atLeast ?? atMost).map((column) => {
    const { percent, text } = measure(facts, column);
    const met = column.atLeast ? percent >= column.atLeast : percent <= column.atMost;
    const target = column.atLeast ? `at least ${column.atLeast}%` : `at most ${column.atMost}%`;
    return { met, line: `${met ? "met   " : "MISSED"} ${column.title}: ${text}, target ${target}` };
  });
}

export function wrongVerdicts(facts) {
  return facts
    .filter(({ truth, freshness }) => (truth === "false") !== (freshness === "stale"))
    .map(({ key, kind, body, freshness, reason, truth, why, subject }) =>
      [
        `${key} (${kind}, ${subject.file}): ${body}`,
        `  verdict: ${freshness}${reason ? `: ${reason}` : ""}`,
        `  truth:   ${truth}: ${why}`,
      ].join("\n"),
    );
}
