// Lesson 1: points on a line, and their images on a curve in feature space.

import { Panel, addChips, byId, element, field, rendered, setFields } from "./page.js";

const FINITE_KERNELS = ["(x*y + 1)^3", "(x*y + 1)^2", "x*y", "cos(2*(x - y))", "cos(5*(x - y)) + x*y", "(x*y + 1)^5"];
addChips("finite-kernels", FINITE_KERNELS.map((finite) => [finite, { finite }]));

const COLOURS = ["#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#1d232b"];
const END = 1.5, MARGIN = 24, MOST_POINTS = 12, NEAR_PIXELS = 8;
const line = byId("line"), curve = byId("curve");
let map = null; // from the server: the line's points, their features, three coordinates for each, and the Gram matrix
let cursor = 0; // where Enter puts a point

const numbers = (name) => field(name).value.split(",").filter(Boolean).map(Number).filter(Number.isFinite);
const points = () => numbers("points").filter((x) => Math.abs(x) <= END).slice(0, MOST_POINTS);
const view = () => [...numbers("view"), 0, 0].slice(0, 2);
const colour = (place) => COLOURS[place % COLOURS.length];
const clamp = (value, end) => Math.max(-end, Math.min(end, value));
const row = (x) => Math.round(((x + END) / (2 * END)) * (map.curve.length - 1));
const shown = (value) => String(Number(value.toPrecision(4)) * (Math.abs(value) > 1e-12)).replace("-", "−");

function pen(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { font: "14px system-ui, sans-serif", textAlign: "center", lineJoin: "round" });
  return {
    width,
    height,
    stroke(path, strokeStyle, lineWidth = 1, dashes = []) {
      Object.assign(context, { strokeStyle, lineWidth }).setLineDash(dashes);
      context.beginPath();
      for (const [x, y] of path) context.lineTo(x, y);
      context.stroke();
    },
    write(text, [x, y], fillStyle = "#5b6470") {
      Object.assign(context, { fillStyle, strokeStyle: "white", lineWidth: 4 }).setLineDash([]);
      context.strokeText(text, x, y);
      context.fillText(text, x, y);
    },
    dot(text, [x, y], fillStyle) {
      Object.assign(context, { fillStyle }).beginPath();
      context.arc(x, y, 7, 0, 2 * Math.PI);
      context.fill();
      this.write(text, [x, y - 13], "#1d232b");
    },
  };
}

const pixel = (x) => MARGIN + ((x + END) / (2 * END)) * (line.clientWidth - 2 * MARGIN);

function drawLine() {
  const draw = pen(line), level = draw.height / 2;
  draw.stroke([[pixel(-END), level], [pixel(END), level]], "#0072B2", 3);
  for (let tick = -END; tick <= END; tick += 0.5) {
    draw.stroke([[pixel(tick), level], [pixel(tick), level + 9]], "#5b6470");
    draw.write(shown(tick), [pixel(tick), level + 26]);
  }
  if (line.matches(":focus-visible")) draw.stroke([[pixel(cursor), 8], [pixel(cursor), level]], "#1d232b");
  points().forEach((x, place) => draw.dot(shown(x), [pixel(x), level], colour(place)));
}

function drawCurve() {
  const draw = pen(curve);
  if (!map) return;
  const [turn, tilt] = view();
  const ends = [0, 1, 2].map((axis) => {
    const values = [0, ...map.curve.map((point) => point[axis])];
    return [Math.min(...values), Math.max(...values)];
  });
  const centre = ends.map(([low, high]) => (low + high) / 2);
  const radius = Math.hypot(...ends.map(([low, high]) => (high - low) / 2)) || 1;
  // One scale for all three axes, so that angles and inner products are true.
  const scale = (0.5 * Math.min(draw.width, draw.height)) / radius;
  const project = (point) => {
    const [a, b, c] = point.map((value, axis) => (value - centre[axis]) * scale);
    const depth = a * Math.sin(turn) + b * Math.cos(turn);
    return [draw.width / 2 + a * Math.cos(turn) - b * Math.sin(turn), draw.height / 2 - c * Math.cos(tilt) - depth * Math.sin(tilt)];
  };
  const along = (axis, value) => project([0, 1, 2].map((each) => (each === axis ? value : 0)));
  const between = ([low, high], step) => low + ((high - low) * step) / 6;
  for (let step = 0; step <= 6; step++) {
    draw.stroke(ends[1].map((b) => project([between(ends[0], step), b, 0])), "#e3e7ec");
    draw.stroke(ends[0].map((a) => project([a, between(ends[1], step), 0])), "#e3e7ec");
  }
  draw.stroke(map.curve.map(([a, b]) => project([a, b, 0])), "#b9d3e3", 1.5);
  map.axes.forEach((label, axis) => {
    const [low, high] = ends[axis];
    draw.stroke([along(axis, low), along(axis, high + 0.08 * radius)], "#5b6470");
  });
  draw.stroke(map.curve.map(project), "#0072B2", 3);
  map.axes.forEach((label, axis) => draw.write(label, along(axis, ends[axis][1] + 0.18 * radius), "#1d232b"));
  points().forEach((x, place) => {
    const [a, b, c] = map.curve[row(x)];
    draw.stroke([project([a, b, 0]), project([a, b, c])], colour(place), 1, [3, 3]);
    draw.dot(shown(x), project([a, b, c]), colour(place));
  });
}

function listProducts() {
  const chosen = points();
  if (!map || !chosen.length) return byId("products").replaceChildren();
  const cells = (tag, texts) => element("tr", {}, ...texts.map((text) => element(tag, {}, text)));
  const last = chosen.at(-1);
  const rows = chosen.map((x) => {
    const features = map.features[row(x)];
    const product = features.reduce((sum, value, place) => sum + value * map.features[row(last)][place], 0);
    const listed = [...features.slice(0, 4).map(shown), ...(features.length > 4 ? ["…"] : [])].join(", ");
    return cells("td", [shown(x), `(${listed})`, shown(product), shown(map.gram[row(x)][row(last)])]);
  });
  const head = cells("th", ["x", "φ(x)", `⟨φ(x), φ(${shown(last)})⟩`, `k(x, ${shown(last)})`]);
  byId("products").replaceChildren(element("h2", {}, "The two agree"), element("table", {}, head, ...rows));
}

function drawAll() {
  drawLine();
  drawCurve();
  listProducts();
  byId("projection").textContent = map?.remark ?? "";
}

function toggle(x) {
  const kept = points().filter((other) => Math.abs(pixel(other) - pixel(x)) > NEAR_PIXELS);
  const all = kept.length < points().length ? kept : [...kept, Number(clamp(x, END).toFixed(2))];
  setFields({ points: all.slice(-MOST_POINTS).join(",") });
}

function turnBy(across, down) {
  const [turn, tilt] = view();
  field("view").value = [turn + across, clamp(tilt + down, Math.PI / 2)].map((angle) => angle.toFixed(2)).join(",");
  drawCurve();
}

const keepView = () => setFields({ view: field("view").value });
const ARROWS = { ArrowLeft: [-0.1, 0], ArrowRight: [0.1, 0], ArrowUp: [0, -0.1], ArrowDown: [0, 0.1] };

line.onclick = ({ offsetX }) => toggle(((offsetX - MARGIN) / (line.clientWidth - 2 * MARGIN)) * 2 * END - END);
line.onfocus = line.onblur = drawLine;
line.onkeydown = ({ key }) => {
  if (key === "Enter") toggle(cursor);
  cursor = clamp(cursor + (ARROWS[key]?.[0] ?? 0), END);
  drawLine();
};
curve.onpointerdown = ({ pointerId }) => curve.setPointerCapture(pointerId);
curve.onpointermove = ({ pointerId, movementX, movementY }) => {
  if (curve.hasPointerCapture(pointerId)) turnBy(movementX / 100, movementY / 100);
};
curve.onpointerup = curve.onkeyup = keepView;
curve.onkeydown = (event) => {
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  turnBy(...ARROWS[event.key]);
};
byId("clear-points").onclick = () => setFields({ points: "" });
addEventListener("resize", drawAll);

const panel = new Panel("map", "curve", ({ html }) => [element("h2", {}, "Feature map"), rendered(html)]);

export async function refreshSpace() {
  drawAll();
  const answer = await panel.show({ formula: field("finite").value });
  if (!answer) return;
  map = answer.error ? null : answer;
  drawAll();
}
