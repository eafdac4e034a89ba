// Support against confidence. A higher lift lies on top.

const RAMP = [[250, 204, 70], [54, 170, 130], [49, 104, 160], [68, 1, 84]];
const PLOT = { size: 380, left: 52, right: 368, top: 10, bottom: 338, radius: size > 500 ? 2.5 : 5 };

function extent(name) {
  const values = content.numbers[name].values.filter(Number.isFinite);
  return values.length ? [values[0], values.at(-1)] : [0, 1];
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
  return { place, of: (rule) => place(valueOf(name, rule)), ticks: ticks.map((t) => Number(t.toPrecision(10))) };
}

const canvas = byId("plot");
const pen = canvas.getContext("2d", { willReadFrequently: true });
const x = axis("support", PLOT.left, PLOT.right);
const y = axis("confidence", PLOT.bottom, PLOT.top);
const [lowLift, highLift] = extent("lift");
let dots = []; // the rule that shows at each point, in the order of drawing
let picture = null; // all of them drawn, so that a selection redraws only its ring

const pointOf = (rule) => Math.round(x.of(rule)) * PLOT.size + Math.round(y.of(rule));
const sharePoint = (rule, other) => pointOf(rule) === pointOf(other);

function colour(rule) {
  const at = ((valueOf("lift", rule) - lowLift) / (highLift - lowLift) || 0) * (RAMP.length - 1);
  const stop = Math.min(Math.floor(at), RAMP.length - 2);
  return `rgb(${RAMP[stop].map((part, i) => Math.round(part + (RAMP[stop + 1][i] - part) * (at - stop)))})`;
}

function circle(rule, radius) {
  pen.beginPath();
  pen.arc(x.of(rule), y.of(rule), radius, 0, 2 * Math.PI);
}

function drawAxes() {
  const label = (text, left, top, align) => {
    Object.assign(pen, { fillStyle: "#525d6d", textAlign: align, font: "12px system-ui, sans-serif" });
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
  const onTop = new Map();
  for (const rule of view.listed) {
    if (!(valueOf("lift", onTop.get(pointOf(rule))) >= valueOf("lift", rule))) onTop.set(pointOf(rule), rule);
  }
  dots = [...onTop.values()].sort((a, b) => valueOf("lift", a) - valueOf("lift", b));
  for (const rule of dots) {
    pen.fillStyle = colour(rule);
    circle(rule, PLOT.radius);
    pen.fill();
  }
  picture = pen.getImageData(0, 0, canvas.width, canvas.height);
}

function drawRing() {
  pen.putImageData(picture, 0, 0);
  if (view.selected === null) return;
  Object.assign(pen, { strokeStyle: "#d6371f", lineWidth: 2 });
  circle(view.selected, 8);
  pen.stroke();
}

// The dot that shows under the pointer, or else the nearest.
function ruleAt(event) {
  const scale = PLOT.size / canvas.clientWidth;
  let [found, least] = [null, 12];
  for (const rule of dots) {
    const distance = Math.hypot(x.of(rule) - event.offsetX * scale, y.of(rule) - event.offsetY * scale);
    if (distance <= Math.max(least, PLOT.radius)) [found, least] = [rule, distance];
  }
  return found;
}

function moveSelection(event) {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  const rule = view.listed[view.listed.indexOf(view.selected) + step];
  if (step) event.preventDefault();
  if (rule !== undefined) select(rule);
}
