// Numbers, sentences and CSV, just as the terminal has them.

const TERMS = {
  premise: "The \"if\" of a rule: what a case must have for the rule to apply",
  consequence: "The \"then\" of a rule: what such cases tend to have too",
  premise_count: "The cases that the rule applies to: those with its premise",
  count: "Those of them that have the consequence too",
  consequence_count: "All cases with the consequence",
  support: "The count, as a share of all cases",
  confidence: "The share of the cases with the premise that have the consequence",
  lift: "How many times as common the consequence is with the premise as in all cases; 1 is no link",
  leverage: "The support, less what it would be with no link",
  conviction: "How many times as often the rule would be wrong with no link",
  estimated_confidence: "The confidence to expect on new cases",
  expected_by_size: "The confidence that the sizes of these baskets would give by themselves",
  new_rows: "The cases of this rule that no rule with a lower number has",
  known_confidence: "The confidence among the cases with no blank, which p change compares",
  n_known: "The cases with no blank in the rule's columns, on which its tests and ratios rest",
  customers: "The customers who have a case with both sides",
  value: "The sum of the amounts of the rule's items, in the cases with both sides",
  excess_value: "The part of the value that chance would not give",
  points: "What the premise adds to the consequence's score in a recommendation",
  odds_ratio: "The odds of the consequence with the premise, over its odds without",
  relative_risk: "The share with the consequence with the premise, over that share without",
  kulczynski: "The mean of the confidences in both directions",
  imbalance: "How unequal the counts of the two sides are, from 0 to 1",
  jaccard: "The cases with both sides, as a share of those with either",
  zhang: "From -1 for a full opposition to 1 for a full link",
  certainty: "How far the confidence is on the way from the base rate to 1",
  cosine: "The geometric mean of the confidences in both directions",
  all_confidence: "The lower of the confidences in both directions",
  chi_square: "Pearson's statistic; above 3.84, a single rule is significant at 5%",
  p_value: "The chance of so strong a link if there were none, corrected for the search",
  p_change: "The chance of so large a change in confidence if there were none",
  p_change_holm: "The same, corrected for the number of rules",
};
const HEADINGS = { premise_count: "applies to", new_rows: "cases added" };
const heading = (name) => (Object.hasOwn(HEADINGS, name) ? HEADINGS[name] : name.replaceAll("_", " "));
const grouped = (number) => number.toLocaleString("en");

function explanation(name) {
  const [, when, own] = name.match(/^(holdout_|old_)?(.*)$/s);
  if (/_(low|high)$/.test(name)) return "An end of the 95% interval";
  if (!when) return TERMS[name];
  return `The ${heading(own)} on ${when === "old_" ? "the rules' own data" : "cases that had no say in the search"}`;
}

// toFixed takes an exact half up, where Python takes it to the even digit.
function fixed(value, digits) {
  const exact = value.toFixed(Math.min(digits + 40, 100));
  const kept = exact.slice(0, exact.indexOf(".") + digits + 1);
  const isEvenTie = /^50*$/.test(exact.slice(kept.length)) && /[02468]\.?$/.test(kept);
  return isEvenTie ? kept.replace(/\.$/, "") : value.toFixed(digits);
}

function twoDigits(value) {
  if (Math.abs(value) < 1e-4) return Number(value.toPrecision(2)).toExponential().replace(/-(\d)$/, "-0$1");
  return String(Number(fixed(value, 1 - Math.floor(Math.log10(Math.abs(value))))));
}

function readable(name, rule) {
  const value = valueOf(name, rule);
  if (content.numbers[name].kind !== "real") return String(value);
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "\u2013" : value > 0 ? "\u221e" : "-\u221e";
  if (content.amounts.includes(name)) return fixed(value, 2);
  return value !== 0 && Math.abs(value) < 0.01 ? twoDigits(value) : fixed(value, 3);
}

function percent(share) {
  if (share > 0 && share < 0.1) return `${twoDigits(100 * share)}%`;
  return `${share >= 0.995 && share < 1 ? fixed(100 * Math.min(share, 0.999), 1) : fixed(100 * share, 0)}%`;
}

function sentence(rule) {
  const own = (name) => valueOf(name, rule);
  const [premise, consequence] = SIDES.map((side) => itemsOf(side, rule)).map((set) =>
    set.map((item, at) => [at === 0 ? "" : at < set.length - 1 ? ", " : " and ", isolated(item)]));
  const [count, cases, noun] = [own("count"), own("premise_count"), content.noun];
  return [
    `Of the ${grouped(cases)} ${noun} with `, premise,
    `, ${grouped(count)} (${percent(count / Math.max(cases, 1))}) ${count === 1 ? "has" : "have"} `, consequence,
    `, ${content.endings.values[content.endings.choice[rule]]}`,
  ].flat(Infinity);
}

function coverage() {
  return content.total > size ? ` among the first ${grouped(size)} of ${grouped(content.total)}` : "";
}

function csvCell(value) {
  if (typeof value === "number") return Number.isNaN(value) ? "" : String(value).replace("Infinity", "inf");
  const text = /^ *[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return /[,;"\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function download() {
  const names = Object.keys(content.numbers);
  const labelled = SIDES.filter((side) => content.sides[side].ids.length);
  const idsOf = ({ places, choice, ids }, rule) => places[choice[rule]].map((at) => ids[at]).join(", ");
  const rows = view.listed.map((rule) => [
    ...SIDES.map((side) => itemsOf(side, rule).join(", ")),
    ...labelled.map((side) => idsOf(content.sides[side], rule)),
    ...names.map((name) => valueOf(name, rule)),
  ]);
  const lines = [[...SIDES, ...labelled.map((side) => `${side}_ids`), ...names], ...rows].map((row) => `${row.map(csvCell).join(",")}\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" })); // Excel needs the mark
  link.download = `rules${coverage().replaceAll(",", "").replaceAll(" ", "-")}.csv`;
  link.click();
}
