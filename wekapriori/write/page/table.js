// The table of rules, a page at a time.

const PAGE_SIZE = 100;
function shownMeasures() {
  return [...new Set([...content.headline, ...(byId("every").checked ? Object.keys(content.numbers) : [])])];
}

function drawHeads() {
  const focused = document.activeElement.dataset?.column;
  byId("heads").replaceChildren();
  byId("terms").replaceChildren();
  for (const column of ["#", ...SIDES, ...shownMeasures()]) {
    const head = add(byId("heads"), "th", "", { scope: "col", class: SIDES.includes(column) ? "items" : "" });
    const button = add(head, "button", heading(column), { "data-column": column });
    if (column === focused) button.focus();
    if (column === view.column) head.setAttribute("aria-sort", view.descending ? "descending" : "ascending");
    head.onclick = () => {
      view.descending = column === view.column ? !view.descending : column in content.numbers;
      view.column = column;
      refilter();
    };
    if (!explanation(column)) continue;
    head.title = explanation(column);
    add(byId("terms"), "dt", heading(column));
    add(byId("terms"), "dd", explanation(column));
  }
}

function drawRow(rule) {
  const isSelected = rule === view.selected;
  const row = add(byId("rows"), "tr", "", { class: isSelected ? "selected" : "", "aria-current": isSelected });
  row.onclick = () => getSelection().isCollapsed && select(rule);
  add(row, "td", rule + 1);
  for (const side of SIDES) {
    const cell = add(row, "td", "", { class: "items" });
    itemsOf(side, rule).forEach((item, at) => {
      if (at) cell.append(", ");
      add(cell, "span", isolated(item), { class: "item" });
    });
  }
  if (isShort) add(byId("sentences"), "li", sentence(rule), { value: rule + 1, class: "sentence" });
  for (const name of shownMeasures()) add(row, "td", readable(name, rule), { "data-name": heading(name) });
}

function drawTable() {
  const first = view.page * PAGE_SIZE;
  const shown = view.listed.slice(first, first + PAGE_SIZE);
  byId("rows").replaceChildren();
  byId("sentences").replaceChildren();
  shown.forEach(drawRow);
  byId("status").textContent = shown.length
    ? `${grouped(first + 1)}\u2013${grouped(first + shown.length)} of ${grouped(view.listed.length)} rules${coverage()}`
    : size ? `No rules match the filters${coverage()}` : content.whyEmpty;
  byId("previous").disabled = view.page === 0;
  byId("next").disabled = first + PAGE_SIZE >= view.listed.length;
}

function turnPage(step) {
  view.page += step;
  drawTable();
}
