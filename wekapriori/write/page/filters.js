// Which rules are listed, in which order, and which one is selected.

const fields = () => [...byId("controls").querySelectorAll("input, select"), byId("picture")];

// Each test of a rule is made once for each distinct set or value.
function itemTest(wanted) {
  const sides = byId("side").value === "either" ? SIDES : [byId("side").value];
  const tests = sides.map((side) => [content.sides[side].sets.map((set) => set.some(wanted)), content.sides[side].choice]);
  return (rule) => tests.some(([holds, choice]) => holds[choice[rule]]);
}

function currentTests() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const tests = words.map((word) => itemTest((item) => item.toLowerCase().includes(word)));
  const chosen = items[byId("item").value];
  if (chosen !== undefined) tests.push(itemTest((item) => item === chosen));
  for (const { value, dataset: { measure, end } } of byId("limits").querySelectorAll("input")) {
    if (value === "") continue;
    tests.push((rule) => (end === "min" ? valueOf(measure, rule) >= +value : valueOf(measure, rule) <= +value));
  }
  if (view.point !== null) tests.push((rule) => sharePoint(rule, view.point));
  return tests;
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
  drawHeads();
  drawDots();
  select(view.listed.includes(view.selected) ? view.selected : null, 0);
}

function select(rule, otherPage = view.page) {
  view.selected = rule;
  view.page = rule === null ? otherPage : Math.floor(view.listed.indexOf(rule) / PAGE_SIZE);
  drawTable();
  drawRing();
  drawGraph();
  drawCaption();
  const { listed, ...state } = view;
  history.replaceState({ state, values: fields().map((f) => (f.type === "checkbox" ? f.checked : f.value)) }, "");
}

function drawCaption() {
  const rule = view.selected;
  const others = rule === null ? 0 : view.listed.filter((other) => sharePoint(other, rule)).length;
  byId("pointed").textContent = rule === null
    ? "Click a dot or a row to read its rule."
    : `${sentence(rule)} Lift ${readable("lift", rule)}.`;
  byId("same-point").hidden = others < 2 && view.point === null;
  byId("same-point").textContent = view.point === null
    ? `List the ${grouped(others)} rules at this point${coverage()}`
    : "List the rules at every point";
}

function restore() {
  if (history.state?.values?.length === fields().length) {
    fields().forEach((f, at) => (f[f.type === "checkbox" ? "checked" : "value"] = history.state.values[at]));
    Object.assign(view, history.state.state);
    if (!(view.column in content.numbers || view.column in content.sides)) view.column = "#";
    if (view.point >= size) view.point = null;
  }
  refilter();
}
