// Lesson 2: a linear SVM beside one with the chosen kernel.

import { Panel, addChips, byId, element, field, note } from "./page.js";

addChips("trick-kernels", [
  ["Gaussian (RBF)", { kernel: "exp(-gamma*||x - y||^2)" }],
  ["Laplace", { kernel: "exp(-gamma*||x - y||)" }],
  ["Cubic", { kernel: "(x^T y + 1)^3" }],
  ["Degree 9", { kernel: "(x^T y + 1)^9" }],
  ["One that knows the answer", { kernel: "cos(2*pi*(x[0] - y[0])) + x[1]*y[1]" }],
  ["Sigmoid", { kernel: "tanh(gamma*x^T y + 1)" }],
]);

const percent = (share) => `${(100 * share).toFixed(1)}%`;

function drawMachine({ image, training, fresh, supports, converged, remark }) {
  const score = element("strong", { className: "score" }, percent(fresh));
  const summary = note("Right on ");
  summary.append(score, ` of new points and ${percent(training)} of the training points.`, element("br"), `${supports} support vectors.`);
  summary.append(` ${remark}`);
  if (!converged) summary.append(" The solver was stopped before it converged.");
  return [element("img", { src: image, alt: "The decision function over the training points" }), summary];
}

function drawStanding({ verdict, link }) {
  const text = `${verdict} on ℝ²: see why`;
  return [element("a", { className: `badge badge-${verdict}`, href: `#${new URLSearchParams(link)}` }, text)];
}

const linear = new Panel("linear", "machine", drawMachine);
const chosen = new Panel("chosen", "machine", drawMachine);
const standing = new Panel("standing", "standing", drawStanding, () => []);

// The sliders are logarithmic.
function reading(name) {
  const value = String(Number((10 ** field(name).value).toPrecision(2)));
  byId(`${name}-value`).value = value;
  return value;
}

for (const name of ["gamma", "penalty"]) field(name).addEventListener("input", () => reading(name));

export function refreshTrick() {
  const [formula, gamma, penalty] = [field("kernel").value, reading("gamma"), reading("penalty")];
  linear.show({ formula: "dot(x, y)", penalty });
  chosen.show({ formula, gamma, penalty });
  standing.show({ formula, gamma });
}
