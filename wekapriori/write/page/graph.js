// A few of the listed rules: premise items on the left lead through a dot to the consequence.

const GRAPH = { size: 380, left: 125, middle: 200, right: 275, rules: 10, letters: 19 };

function shortened(name) {
  const half = (GRAPH.letters - 1) / 2;
  return name.length > GRAPH.letters ? `${name.slice(0, half)}\u2026${name.slice(-half)}` : name;
}

function drawGraph() {
  const graph = byId("graph");
  const isShown = byId("picture").value === "graph";
  graph.toggleAttribute("hidden", !isShown);
  canvas.hidden = isShown;
  graph.replaceChildren();
  if (!isShown) return;

  const at = Math.max(view.listed.indexOf(view.selected), 0) || view.page * PAGE_SIZE;
  const first = at - (at % GRAPH.rules);
  const rules = view.listed.slice(first, first + GRAPH.rules);
  const spread = (place, n) => 24 + ((place + 0.5) * (GRAPH.size - 24)) / n;
  const height = (rule) => spread(rules.indexOf(rule), rules.length);
  graph.setAttribute("viewBox", `0 0 ${GRAPH.size} ${GRAPH.size}`);
  const title = rules.length ? `Rules ${first + 1}\u2013${first + rules.length} of the list` : "";
  add(graph, "text", title, { x: GRAPH.middle, y: 16, "text-anchor": "middle" });

  for (const side of SIDES) {
    const [edge, gap, anchor] = side === "premise" ? [GRAPH.left, -4, "end"] : [GRAPH.right, 4, "start"];
    const rulesOf = (item) => rules.filter((rule) => itemsOf(side, rule).includes(item));
    const middle = (item) => rulesOf(item).reduce((sum, rule) => sum + height(rule), 0) / rulesOf(item).length;
    const names = [...new Set(rules.flatMap((rule) => itemsOf(side, rule)))].sort((a, b) => middle(a) - middle(b));
    names.forEach((item, place) => {
      const top = spread(place, names.length);
      add(add(graph, "text", shortened(item), { x: edge + gap, y: top + 4, "text-anchor": anchor }), "title", item);
      for (const rule of rulesOf(item)) {
        const state = rule === view.selected ? "selected" : "";
        add(graph, "line", "", { x1: edge, y1: top, x2: GRAPH.middle, y2: height(rule), class: state });
      }
    });
  }
  for (const rule of rules) {
    const state = rule === view.selected ? "selected" : "";
    const dot = add(graph, "circle", "", { cx: GRAPH.middle, cy: height(rule), r: 9, fill: colour(rule), class: state });
    add(dot, "title", sentence(rule));
    dot.onclick = () => select(rule);
  }
}
