// The state is the page's name and its fields. It lives in the address, so that a link restores it.

import { refreshCheck } from "./check.js";
import { byId } from "./page.js";
import { refreshSpace } from "./space.js";
import { refreshTrick } from "./trick.js";

const PAGES = new Map([["check", refreshCheck], ["space", refreshSpace], ["trick", refreshTrick]]);
const TYPING_PAUSE = 350;
const fieldsOf = (name) => [...byId(name).querySelectorAll("[name]")];
const defaults = new Map([...document.querySelectorAll("main [name]")].map((input) => [input, input.value]));
let page, pending;

function refresh() {
  clearTimeout(pending);
  const state = new URLSearchParams([["page", page], ...fieldsOf(page).map((input) => [input.name, input.value])]);
  history.replaceState(null, "", `#${state}`);
  PAGES.get(page)();
}

function open(name) {
  page = name;
  for (const button of document.querySelectorAll("nav button")) {
    button.ariaCurrent = String(button.dataset.page === page);
    byId(button.dataset.page).hidden = button.dataset.page !== page;
  }
  refresh();
}

function restore() {
  const state = new URLSearchParams(location.hash.slice(1));
  const name = PAGES.has(state.get("page")) ? state.get("page") : "check";
  // A link that gives a formula alone must not inherit the example's assumptions.
  const absent = (input) => (name === "check" && state.has("formula") ? "" : defaults.get(input));
  for (const input of fieldsOf(name)) input.value = state.get(input.name) ?? absent(input);
  open(name);
}

for (const input of document.querySelectorAll("input")) {
  Object.assign(input, { spellcheck: false, autocomplete: "off", autocapitalize: "off" });
}
for (const button of document.querySelectorAll("nav button")) button.onclick = () => open(button.dataset.page);
document.addEventListener("input", () => {
  clearTimeout(pending);
  pending = setTimeout(refresh, TYPING_PAUSE);
});
document.addEventListener("change", refresh);
document.addEventListener("submit", (event) => event.preventDefault());
byId("copy-link").onclick = async ({ target }) => {
  refresh();
  target.textContent = await navigator.clipboard.writeText(location.href).then(() => "Copied", () => "Copy the address");
  setTimeout(() => (target.textContent = "Copy link"), 2000);
};
addEventListener("hashchange", restore);
restore();
