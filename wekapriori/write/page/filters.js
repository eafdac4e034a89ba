// Which rules are listed, in which order, and which one is selected.

const fields = () => [...byId("controls").querySelectorAll("input, select"), byId("picture")];
const limits = () => [...byId("limits").querySelectorAll("input")].filter((limit) => limit.value !== "");
const searchWords = () => byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);

// Each test of a rule is made once for each distinct set or value.
function itemTest(wanted) {
  const where = byId("side").value;
  const sides = { either: SIDES, alone: ["consequence"] }[where] ?? [where];
  const has = (set) => set.some(wanted) && (where !== "alone" || set.length === 1);
  const tests = sides.map((side) => [content.sides[side].sets.map(has), content.sides[side].choice]);
  return (rule) => tests.some(([holds, choice]) => holds[choice[rule]]);
}

function currentTests() {
  const tests = searchWords().map((word) => itemTest((item) => item.toLowerCase().includes(word)));
  const chosen = byId("item").value;
  if (chosen || byId("side").value === "alone") tests.push(itemTest((item) => !chosen || item === chosen));
  for (const { value, dataset: { measure, end } } of limits()) {
    tests.push((rule) => (end === "min" ? valueOf(measure, rule) >= +value : valueOf(measure, rule) <= +value));
  }
  if (view.point !== null) tests.push((rule) => sharePoint(rule, view.point));
  return tests;
}

// The controls are not printed, so the list says what it covers.
function drawFilters() {
  const where = ` ${byId("side").selectedOptions[0].text}`;
  const item = byId("item").value || (byId("side").value === "alone" && "one item");
  const said = [
    item && [isolated(item), where],
    searchWords().length && ["\u201c", isolated(byId("search").value), "\u201d", where],
    ...limits().map(({ value, dataset: { measure, end } }) => `${heading(measure)} at ${end === "min" ? "least" : "most"} ${value}`),
    view.point !== null && "the support and the confidence of one point",
  ].filter(Boolean);
  byId("filters").hidden = !said.length;
  byId("filters").replaceChildren(...said.map((each, at) => [at ? "; " : "Only the rules with ", each]).flat(Infinity), ".");
}

function sortKeys(column) {
  if (column === "#") return everyRule;
  const side = content.sides[column];
  const keys = side ? side.sets.map((set) => set.join(", ")) : content.numbers[column].values;
  return (side ?? content.numbers[column]).choice.map((at) => (Number.isNaN(keys[at]) ? -Infinity : keys[at]));
}

function refilter() {
  const [tests, keys, sign] = [currentTests(), sortKeys(view.column), view.descending ? -1 : 1];
  view.listed = everyRule
    .filter((rule) => tests.every((test) => test(rule)))
    .sort((a, b) => ((keys[a] > keys[b]) - (keys[a] < keys[b])) * sign);
  view.page = 0;
  if (!view.listed.includes(view.selected)) view.selected = null;
  drawFilters();
  drawHeads();
  drawDots();
  redraw();
}

function select(rule) {
  view.selected = rule;
  if (rule !== null) view.page = Math.floor(view.listed.indexOf(rule) / PAGE_SIZE);
  redraw();
  // Where the picture stands above the list, scrolling would take it out of sight.
  const isBeside = getComputedStyle(byId("chart")).position === "sticky";
  if (isBeside) byId("rows").querySelector(".selected")?.scrollIntoView({ block: "nearest" });
}

function redraw() {
  drawTable();
  drawRing();
  drawGraph();
  drawCaption();
  remember();
}

function drawCaption() {
  const rule = view.selected;
  const others = rule === null ? 0 : view.listed.filter((other) => sharePoint(other, rule)).length;
  const words = rule === null ? ["Click a dot or a row to read its rule."] : [...sentence(rule), ` Lift ${readable("lift", rule)}.`];
  byId("pointed").replaceChildren(...words);
  byId("same-point").hidden = (others < 2 || canvas.hidden) && view.point === null;
  byId("same-point").textContent = view.point === null
    ? `List the ${grouped(others)} rules at this point${coverage()}`
    : "List the rules at every point";
}

// The file may be made again before a reload, so everything is remembered by name.
const nameOfField = (field) => field.id || field.ariaLabel;
const nameOfRule = (rule) => (rule === null ? null : JSON.stringify(SIDES.map((side) => itemsOf(side, rule))));
const propertyOf = (field) => (field.type === "checkbox" ? "checked" : "value");

function remember() {
  const values = Object.fromEntries(fields().map((field) => [nameOfField(field), field[propertyOf(field)]]));
  const { column, descending, selected, point } = view;
  history.replaceState({ values, column, descending, rules: [selected, point].map(nameOfRule) }, "");
}

function restore() {
  const { values = {}, column, descending, rules = [] } = history.state ?? {};
  for (const field of fields().filter((each) => nameOfField(each) in values)) {
    field[propertyOf(field)] = values[nameOfField(field)];
    if (field.selectedIndex < 0) field.selectedIndex = 0;
  }
  if (column in content.numbers || column in content.sides) Object.assign(view, { column, descending });
  [view.selected = null, view.point = null] = rules.map((name) => name && everyRule.find((rule) => nameOfRule(rule) === name));
  refilter();
}
