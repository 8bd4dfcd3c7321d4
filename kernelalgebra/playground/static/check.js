// The first page: a verdict, then the feature map and the plots that follow from it.

import { Panel, addChips, element, field, note, rendered } from "./page.js";

const GALLERY = [
  ["Gaussian", "exp(-||x - y||^2 / (2*s^2))", "R^d", "s > 0"],
  ["Polynomial", "(x^T y + 1)^3", "R^2"],
  ["Cosine", "cos(x - y)", "R"],
  ["Brownian", "min(x, y)", "[0,inf)"],
  ["Laplace", "exp(-|x - y|)", "R"],
  ["Rational quadratic", "(1 + ||x - y||^2)^(-a)", "R^d", "a > 0"],
  ["Which powers?", "exp(-|x - y|^p)", "R", "p > 0"],
  ["Sigmoid", "tanh(x^T y + 1)", "R^d"],
  ["Maximum", "max(x, y)", "[0,inf)"],
  ["Box", "|x - y| <= 1", "R"],
  ["Triangle in ℝ²", "max(0, 1 - ||x - y||)", "R^2"],
  ["Difference", "k1(x,y) - k2(x,y)", "R", "kernel(k1), kernel(k2)"],
];
addChips("gallery", GALLERY.map(([label, formula, domain, assume = ""]) => [label, { formula, domain, assume, rules: "" }]));

const titled = (title) => (text) => [element("h2", {}, title), note(text)];
const verdict = new Panel("verdict", "verdict", ({ html }) => [rendered(html)]);
const features = new Panel("features", "features", ({ html }) => [element("h2", {}, "Feature map"), rendered(html)], titled("Feature map"));
const plots = new Panel("plots", "plots", ({ image, alt }) => [element("img", { src: image, alt })], titled("No plots"));

export async function refreshCheck() {
  const fields = Object.fromEntries(["formula", "domain", "assume", "rules"].map((name) => [name, field(name).value]));
  if (!fields.formula.trim()) return [verdict, features, plots].forEach((panel) => panel.clear());
  if (JSON.stringify(fields) === verdict.asked) return;
  [features, plots].forEach((panel) => panel.wait());
  const answer = await verdict.show(fields);
  if (!answer) return;
  const { saved } = answer;
  if (saved) plots.show({ saved });
  else plots.clear();
  if (["valid", "conditional"].includes(answer.verdict)) features.show({ saved });
  else features.clear();
}
