"use strict";
// The rules, as columns. A rule is its position.

const SIDES = ["premise", "consequence"];
const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const size = content.sides.premise.choice.length;
const isShort = size <= 30; // so that each rule gets a sentence, and the table the whole width
const everyRule = Array.from({ length: size }, (_, rule) => rule);
const view = { listed: everyRule, column: "#", descending: false, page: 0, selected: null, point: null };

for (const side of Object.values(content.sides)) {
  let end = 0;
  side.places = side.lengths.map((n) => side.members.slice(end, (end += n)));
  side.sets = side.places.map((places) => places.map((at) => side.names[at]));
}
for (const column of Object.values(content.numbers)) {
  if (column.kind !== "text") column.values = column.values.map(Number);
}
const items = [...new Set(SIDES.flatMap((side) => content.sides[side].names))].sort();

function itemsOf(side, rule) {
  return content.sides[side].sets[content.sides[side].choice[rule]];
}

function valueOf(name, rule) {
  return content.numbers[name]?.values[content.numbers[name].choice[rule]];
}

// A name in a script that runs from right to left must not reorder the words around it.
function isolated(name) {
  const element = document.createElement("bdi");
  element.textContent = name;
  element.className = /\S{25}/.test(name) ? "unbroken" : "";
  return element;
}

// Items reach the page only as text nodes, so they are never read as markup.
function add(parent, tag, text = "", attributes = {}) {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  element.append(...[text].flat(Infinity).filter((part) => part !== ""));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
