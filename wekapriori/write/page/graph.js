// The strongest well-supported rules of the list, as spokes around hubs, so that no lines cross.
// A chosen item is the one hub. Otherwise each consequence is a hub, with its premises on the left.

const GRAPH = { rules: 10, onOneSide: 5, onANarrowSide: 3, line: 16, gap: 22, widest: 960, font: "13px system-ui, sans-serif" };

// How far the confidence surely exceeds the base rate (by Wilson's bound), weighed by the count.
function strength(rule) {
  const [count, cases, confidence, lift] = ["count", "premise_count", "confidence", "lift"].map((name) => valueOf(name, rule));
  const sure = (count + 2 - 2 * Math.sqrt(count * (1 - confidence) + 1)) / (cases + 4);
  return (sure - confidence / lift) * Math.sqrt(count) || -Infinity;
}

function strongestFirst() {
  const ranked = view.listed.map((rule) => [strength(rule), rule]).sort((a, b) => b[0] - a[0] || 0);
  return ranked.map(([, rule]) => rule);
}

// The selected rule always has a spoke, and the others keep their places when it has one already.
function withSelected(rules) {
  return view.selected === null || rules.includes(view.selected) ? rules : [...rules, view.selected];
}

function hubOfItem(item, most) {
  const leadsToIt = (rule) => itemsOf("consequence", rule).includes(item);
  const farSide = (rule) => (leadsToIt(rule) ? "premise" : "consequence");
  const shown = { premise: [], consequence: [] };
  for (const rule of strongestFirst()) {
    const side = farSide(rule);
    if (shown[side].length === most) continue;
    const sharesAnItem = (other) => itemsOf(side, other).some((each) => itemsOf(side, rule).includes(each));
    if (!shown[side].some(sharesAnItem)) shown[side].push(rule);
  }
  const spoke = (rule) => ({
    rule,
    items: itemsOf(farSide(rule), rule),
    company: itemsOf(leadsToIt(rule) ? "consequence" : "premise", rule).filter((other) => other !== item),
  });
  const rules = withSelected([...shown.premise, ...shown.consequence]);
  return { items: [item], left: rules.filter(leadsToIt).map(spoke), right: rules.filter((rule) => !leadsToIt(rule)).map(spoke) };
}

function hubsOfConsequences() {
  const hubs = new Map();
  for (const rule of withSelected(strongestFirst().slice(0, GRAPH.rules))) {
    const key = content.sides.consequence.choice[rule];
    if (!hubs.has(key)) hubs.set(key, { items: itemsOf("consequence", rule), left: [], right: [] });
    hubs.get(key).left.push({ rule, items: itemsOf("premise", rule), company: [] });
  }
  return [...hubs.values()];
}

// Lines that fit the width. A word is broken only if it is too long by itself.
function wrapped(text, width) {
  pen.font = `600 ${GRAPH.font}`;
  const fits = (line) => pen.measureText(line.trimEnd()).width <= width;
  const lines = [""];
  for (const word of text.split(/(?<=[ =/_])(?![ =])/).flatMap((each) => (fits(each) ? [each] : [...each]))) {
    if (lines.at(-1) && !fits(lines.at(-1) + word)) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines;
}

function labelOf({ rule, items: own, company = [] }, width) {
  const parts = own.map((item, at) => ({ item, lines: wrapped(at ? `+ ${item}` : item, width) }));
  const notes = company.length ? [`with ${company.map((item) => `\u2068${item}\u2069`).join(", ")}`] : [];
  if (rule !== undefined) notes.push(`${percent(valueOf("confidence", rule))} of ${grouped(valueOf("premise_count", rule))}`);
  parts.push(...notes.map((note) => ({ lines: wrapped(note, width) })));
  return { parts, height: GRAPH.line * parts.flatMap((part) => part.lines).length };
}

function drawLabel(label, x, middle, anchor) {
  let y = middle - label.height / 2 - 4;
  for (const { item, lines } of label.parts) {
    const text = add(byId("graph"), "text", "", { "text-anchor": anchor, class: item === undefined ? "note" : "name" });
    for (const line of lines) add(text, "tspan", line, { x, y: (y += GRAPH.line) });
    if (item === undefined) continue;
    text.onclick = () => {
      byId("item").value = item;
      refilter();
    };
  }
}

function drawSpoke(rule, from, to) {
  const state = rule === view.selected ? "selected" : "";
  add(byId("graph"), "line", "", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, class: state, "marker-end": "url(#arrow)" });
  const place = { cx: (from.x + to.x) / 2, cy: (from.y + to.y) / 2 };
  const dot = add(byId("graph"), "circle", "", { ...place, r: 8, fill: colour(rule), class: state });
  add(dot, "title", sentence(rule).map((part) => part.textContent ?? part).join(""));
  dot.onclick = () => select(rule);
}

// Returns the height that the hub and its spokes take.
function drawHub(hub, top, columns) {
  const own = labelOf(hub, columns.label - 12);
  const sides = [hub.left, hub.right].map((spokes) => spokes.map((spoke) => ({ ...spoke, label: labelOf(spoke, columns.label) })));
  const heightOf = (spokes) => spokes.reduce((sum, spoke) => sum + spoke.label.height + GRAPH.gap, 0);
  const height = Math.max(own.height + 2 * GRAPH.gap, ...sides.map(heightOf));
  const middle = top + height / 2;
  const box = { x: columns.hub, y: middle - own.height / 2 - 8, width: columns.label, height: own.height + 16 };
  add(byId("graph"), "rect", "", { ...box, rx: 8, class: "hub" });
  drawLabel(own, box.x + box.width / 2, middle, "middle");
  sides.forEach((spokes, isRight) => {
    let y = middle - heightOf(spokes) / 2;
    spokes.forEach(({ rule, label }, at) => {
      const near = { x: isRight ? box.x + box.width : box.x - 2, y: box.y + (box.height * (at + 0.5)) / spokes.length };
      const far = { x: near.x + (isRight ? 1 : -1) * (columns.spoke - 8), y: y + (label.height + GRAPH.gap) / 2 };
      drawLabel(label, far.x + (isRight ? 5 : -5), far.y, isRight ? "start" : "end");
      drawSpoke(rule, ...(isRight ? [near, far] : [far, near]));
      y += label.height + GRAPH.gap;
    });
  });
  return height;
}

function drawGraph() {
  const graph = byId("graph");
  const isShown = byId("picture").value === "graph";
  document.body.classList.toggle("with-graph", isShown);
  for (const id of ["graph", "graph-title", "graph-key"]) byId(id).toggleAttribute("hidden", !isShown);
  canvas.hidden = isShown;
  graph.replaceChildren();
  if (!isShown) return;

  const item = byId("item").value;
  const width = Math.min(byId("chart").clientWidth, GRAPH.widest);
  const hubs = item ? [hubOfItem(item, width < 500 ? GRAPH.onANarrowSide : GRAPH.onOneSide)] : hubsOfConsequences();
  const [hasLeft, hasRight] = ["left", "right"].map((side) => Number(hubs.some((hub) => hub[side].length)));
  const spoke = width * (width < 500 ? 0.12 : 0.16);
  const label = Math.min((width - (hasLeft + hasRight) * spoke) / (1 + hasLeft + hasRight), 260);
  const columns = { spoke, label, hub: hasLeft * (label + spoke) };
  const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto" };
  add(add(graph, "marker", "", arrow), "path", "", { d: "M0 0 L8 4 L0 8 z" });
  const height = hubs.reduce((top, hub) => top + drawHub(hub, top, columns), 0);
  graph.setAttribute("viewBox", `0 0 ${width} ${height}`);

  const nShown = hubs.flatMap((hub) => [...hub.left, ...hub.right]).length;
  const which = nShown < view.listed.length
    ? `${nShown} of the ${grouped(view.listed.length)} listed rules: the strongest that rest on many ${content.noun}`
    : "All listed rules";
  byId("graph-title").replaceChildren(`${which}${coverage()}`, ...(item ? [", around ", isolated(item)] : []), ".");
  byId("graph-key").textContent = "An arrow leads from a premise to its consequence. \u201c60% of 80\u201d is the confidence, and the "
    + `${content.noun} with the premise. ${item ? "Items after \u201cwith\u201d are on the same side as the centre. " : ""}`
    + `Click a dot to read its rule, or a name to put that item at the centre.`;
}
