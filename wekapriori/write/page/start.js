// Fill in what never changes, and connect the controls.

for (const [name, value] of content.settings) {
  add(byId("settings"), "dt", name);
  add(byId("settings"), "dd", isolated(value));
}
byId("limit").hidden = content.total === size;
byId("limit").textContent = `This page sorts and filters only${coverage()} rules. Write CSV for all.`;
for (const item of items) add(byId("item"), "option", item, { value: item, dir: "auto" });
for (const measure of new Set([...content.headline, ...Object.keys(content.numbers)])) {
  if (content.numbers[measure].kind === "text") continue;
  const group = add(byId("limits"), "span", heading(measure));
  for (const end of ["min", "max"]) {
    const names = { placeholder: end, "aria-label": `${end} ${heading(measure)}` };
    add(group, "input", "", { type: "number", step: "any", "data-measure": measure, "data-end": end, ...names });
  }
}
byId("limits-box").open = innerWidth > 820 && !isShort;
document.body.classList.toggle("short", isShort);
byId("chart").hidden = byId("controls").hidden = size === 0;
byId("lift-low").textContent = fixed(lowLift, 2);
byId("lift-high").textContent = fixed(highLift, 2);
byId("ramp").style.background = `linear-gradient(to right, ${RAMP.map((stop) => `rgb(${stop})`)})`;

byId("controls").oninput = byId("picture").oninput = refilter;
byId("controls").onsubmit = (event) => event.preventDefault();
byId("clear").onclick = () => {
  byId("controls").reset();
  view.point = null;
  refilter();
};
byId("same-point").onclick = () => {
  view.point = view.point === null ? view.selected : null;
  refilter();
};
byId("download").onclick = download;
byId("previous").onclick = () => turnPage(-1);
byId("next").onclick = () => turnPage(1);
byId("graph").setAttribute("tabindex", 0);
canvas.onkeydown = byId("graph").onkeydown = moveSelection;
canvas.onclick = (event) => select(ruleAt(event));
onkeydown = (event) => event.key === "Escape" && select(null);
onresize = drawGraph;
restore();
byId("limits-box").open ||= limits().length > 0;
