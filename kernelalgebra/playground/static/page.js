// What the three pages share: building elements, and asking the server.

export const byId = (id) => document.getElementById(id);
export const field = (name) => document.querySelector(`[name="${name}"]`);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const note = (text) => element("p", { className: "note" }, text);

// Only for markup from the server, which escapes all that a user typed.
export const rendered = (html) => element("div", { innerHTML: html });

export function setFields(values) {
  for (const [name, value] of Object.entries(values)) field(name).value = value;
  field(Object.keys(values)[0]).dispatchEvent(new Event("change", { bubbles: true }));
}

export function addChips(id, choices) {
  const chip = ([label, values]) => element("button", { type: "button", onclick: () => setFields(values) }, label);
  byId(id).append(...choices.map(chip));
}

async function ask(job, fields) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) };
  try {
    return await (await fetch(`/api/${job}`, options)).json();
  } catch {
    return { error: "The server did not answer. Is kernelalgebra serve still running?" };
  }
}

const visit = crypto.randomUUID();

// A part of the page that shows the answer to its latest question, and drops the answers to earlier ones.
export class Panel {
  constructor(id, job, draw, drawError = (text) => [element("p", { className: "error", role: "alert" }, text)]) {
    Object.assign(this, { node: byId(id), job, draw, drawError, slot: `${visit} ${id}`, turn: 0, asked: null });
  }

  // The answer, or null if nothing new was asked or a later question took over.
  async show(fields) {
    if (JSON.stringify(fields) === this.asked) return null;
    const turn = this.wait();
    this.asked = JSON.stringify(fields);
    const answer = await ask(this.job, { ...fields, slot: this.slot });
    if (turn !== this.turn) return null;
    if (answer.error) this.asked = null;
    this.node.replaceChildren(...(answer.error ? this.drawError(answer.error) : this.draw(answer)));
    this.node.ariaBusy = "false";
    return answer;
  }

  wait() {
    this.asked = null;
    this.node.ariaBusy = "true";
    return ++this.turn;
  }

  clear() {
    this.wait();
    this.node.replaceChildren();
    this.node.ariaBusy = "false";
  }
}
