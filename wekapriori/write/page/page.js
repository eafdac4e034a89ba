"use strict";

const PAGE_SIZE = 100;
const SIDES = ["premise", "consequence"];
const RAMP = [[250, 204, 70], [54, 170, 130], [49, 104, 160], [68, 1, 84]];
const PLOT = { size: 380, left: 52, right: 368, top: 10, bottom: 338 };

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const measures = Object.keys(content.numbers);
const rules = content.premise.map((premise, i) => {
  const rule = { "#": i + 1, premise, consequence: content.consequence[i] };
  for (const name of measures) {
    const value = content.numbers[name][i];
    rule[name] = content.texts.includes(name) ? value : Number(value);
  }
  rule.text = `${premise.join(", ")} ==> ${rule.consequence.join(", ")}`;
  rule.searchable = rule.text.toLowerCase();
  return rule;
});
const items = [...new Set(rules.flatMap((rule) => [...rule.premise, ...rule.consequence]))].sort();
const view = { listed: rules, column: "#", descending: false, page: 0, selected: null };

// Items reach the page only through textContent, so they are never read as markup.
function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

function readable(name, value) {
  if (typeof value === "string") return value;
  if (Number.isNaN(value)) return "\u2013";
  if (value === Infinity) return "\u221e";
  if (name === "#" || content.whole.includes(name)) return String(value);
  return value !== 0 && Math.abs(value) < 0.01 ? value.toPrecision(2) : value.toFixed(3);
}

// The table

function refilter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const item = items[byId("item").value];
  const sides = byId("side").value === "either" ? SIDES : [byId("side").value];
  const key = SIDES.includes(view.column)
    ? (rule) => rule[view.column].join(", ")
    : (rule) => (Number.isNaN(rule[view.column]) ? -Infinity : rule[view.column]);
  view.listed = rules
    .filter((rule) => words.every((word) => rule.searchable.includes(word)))
    .filter((rule) => item === undefined || sides.some((side) => rule[side].includes(item)))
    .map((rule) => [key(rule), rule])
    .sort(([a], [b]) => ((a > b) - (a < b)) * (view.descending ? -1 : 1))
    .map(([, rule]) => rule);
  view.page = 0;
  drawTable();
  drawDots();
}

function sortBy(column, head) {
  view.descending = column === view.column ? !view.descending : measures.includes(column);
  view.column = column;
  for (const other of byId("heads").children) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", view.descending ? "descending" : "ascending");
  refilter();
}

function drawTable() {
  const first = view.page * PAGE_SIZE;
  const shown = view.listed.slice(first, first + PAGE_SIZE);
  byId("rows").replaceChildren();
  for (const rule of shown) {
    const row = add(byId("rows"), "tr", "", rule === view.selected ? "selected" : "");
    row.onmouseenter = () => pointAt(rule);
    add(row, "td", rule["#"]);
    for (const side of SIDES) {
      const cell = add(row, "td", "", "items");
      for (const item of rule[side]) {
        add(cell, "button", item).onclick = () => {
          byId("item").value = items.indexOf(item);
          refilter();
        };
      }
    }
    for (const name of measures) add(row, "td", readable(name, rule[name]));
  }
  const total = view.listed.length.toLocaleString("en");
  byId("status").textContent = shown.length
    ? `${first + 1}\u2013${first + shown.length} of ${total} rules`
    : "No rules";
  byId("previous").disabled = view.page === 0;
  byId("next").disabled = first + PAGE_SIZE >= view.listed.length;
}

function turnPage(step) {
  view.page += step;
  drawTable();
}

// The plot

function extent(name) {
  const values = rules.map((rule) => rule[name]).filter(Number.isFinite);
  return values.length ? [Math.min(...values), Math.max(...values)] : [0, 1];
}

function axis(name, from, to) {
  const [least, most] = extent(name);
  const rough = (most - least || 0.1) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => unit * factor >= rough);
  const first = Math.max(0, Math.ceil(least / step) - 1);
  const last = Math.max(first + 1, Math.ceil(most / step - 1e-9));
  const ticks = Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
  const place = (value) => from + ((value / step - first) / (last - first)) * (to - from);
  return { place, ticks: ticks.map((tick) => Number(tick.toPrecision(10))) };
}

const canvas = byId("plot");
const pen = canvas.getContext("2d", { willReadFrequently: true });
const x = axis("support", PLOT.left, PLOT.right);
const y = axis("confidence", PLOT.bottom, PLOT.top);
const [lowLift, highLift] = extent("lift");
let dots = null; // the finished picture, so that pointing redraws only the ring

function colour(lift) {
  const at = ((lift - lowLift) / (highLift - lowLift) || 0) * (RAMP.length - 1);
  const stop = Math.min(Math.floor(at), RAMP.length - 2);
  const mixed = RAMP[stop].map((part, i) => part + (RAMP[stop + 1][i] - part) * (at - stop));
  return `rgb(${mixed.map(Math.round)})`;
}

function circle(rule, radius) {
  pen.beginPath();
  pen.arc(x.place(rule.support), y.place(rule.confidence), radius, 0, 2 * Math.PI);
}

function drawAxes() {
  const label = (text, left, top, align) => {
    Object.assign(pen, { fillStyle: "#5a6575", textAlign: align, font: "12px system-ui, sans-serif" });
    pen.fillText(text, left, top);
  };
  pen.fillStyle = "#e1e5eb";
  for (const tick of x.ticks) pen.fillRect(x.place(tick), PLOT.top, 1, PLOT.bottom - PLOT.top);
  for (const tick of y.ticks) pen.fillRect(PLOT.left, y.place(tick), PLOT.right - PLOT.left, 1);
  for (const tick of x.ticks) label(tick, x.place(tick), PLOT.bottom + 18, "center");
  for (const tick of y.ticks) label(tick, PLOT.left - 7, y.place(tick) + 4, "right");
  label("support", (PLOT.left + PLOT.right) / 2, PLOT.size - 5, "center");
  pen.rotate(-Math.PI / 2);
  label("confidence", -(PLOT.top + PLOT.bottom) / 2, 11, "center");
  pen.rotate(Math.PI / 2);
}

function drawDots() {
  canvas.width = canvas.height = PLOT.size * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  drawAxes();
  for (const rule of [...view.listed].sort((a, b) => a.lift - b.lift)) {
    pen.fillStyle = colour(rule.lift);
    circle(rule, rules.length > 500 ? 2.5 : 5);
    pen.fill();
  }
  dots = pen.getImageData(0, 0, canvas.width, canvas.height);
}

function pointAt(rule) {
  if (!rule) return;
  pen.putImageData(dots, 0, 0);
  Object.assign(pen, { strokeStyle: "#d6371f", lineWidth: 2 });
  circle(rule, 8);
  pen.stroke();
  const figures = ["support", "confidence", "lift"].map((name) => `${name} ${readable(name, rule[name])}`);
  byId("pointed").textContent = `${rule.text} (${figures.join(", ")})`;
}

function ruleNear(event) {
  const scale = PLOT.size / canvas.clientWidth;
  let [nearest, least] = [null, 12];
  for (const rule of view.listed) {
    const across = x.place(rule.support) - event.offsetX * scale;
    const distance = Math.hypot(across, y.place(rule.confidence) - event.offsetY * scale);
    if (distance < least) [nearest, least] = [rule, distance];
  }
  return nearest;
}

function select(rule) {
  if (!rule) return;
  view.selected = rule;
  view.page = Math.floor(view.listed.indexOf(rule) / PAGE_SIZE);
  drawTable();
  byId("rows").querySelector(".selected").scrollIntoView({ block: "nearest" });
}

// Start

for (const [name, value] of content.settings) {
  add(byId("settings"), "dt", name);
  add(byId("settings"), "dd", value);
}
if (content.total > rules.length) {
  const [shown, total] = [rules.length, content.total].map((n) => n.toLocaleString("en"));
  byId("limit").textContent = `This page shows the first ${shown} of ${total} rules. Write CSV for all.`;
  byId("limit").hidden = false;
}
for (const column of ["#", ...SIDES, ...measures]) {
  const head = add(byId("heads"), "th", "", SIDES.includes(column) ? "items" : "");
  add(head, "button", column.replaceAll("_", " "));
  head.onclick = () => sortBy(column, head);
}
items.forEach((item, i) => (add(byId("item"), "option", item).value = i));
byId("lift-low").textContent = lowLift.toFixed(2);
byId("lift-high").textContent = highLift.toFixed(2);
byId("ramp").style.background = `linear-gradient(to right, ${RAMP.map((stop) => `rgb(${stop})`)})`;
for (const id of ["search", "item", "side"]) byId(id).oninput = refilter;
byId("previous").onclick = () => turnPage(-1);
byId("next").onclick = () => turnPage(1);
canvas.onmousemove = (event) => pointAt(ruleNear(event));
canvas.onclick = (event) => select(ruleNear(event));
refilter();
