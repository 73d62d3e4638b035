// The grid of files by fields. A cell is known by [file's id, field's name].

import { button, byId, element, percent, shortText } from "./elements.js";

export class Grid {
  #table = byId("grid");
  #lines = new Map(); // By id: the table's row.
  #names = [];
  #shape = "";

  constructor(onChoose, onEditField) {
    this.onEditField = onEditField;
    this.#table.addEventListener("click", ({ target }) => {
      const cell = target.closest("tbody th")?.nextSibling ?? target;
      if (cell.key) onChoose(cell.key);
    });
    this.#table.addEventListener("keydown", (event) => {
      const { target: from, key } = event;
      const line = (other) => other?.cells[from.cellIndex];
      const to = {
        ArrowLeft: () => from.previousSibling,
        ArrowRight: () => from.nextSibling,
        ArrowUp: () => line(from.parentNode.previousSibling),
        ArrowDown: () => line(from.parentNode.nextSibling),
        Home: () => line(this.#table.tBodies[0].firstChild),
        End: () => line(this.#table.tBodies[0].lastChild),
      }[key];
      if (!from.key || !to) return;
      event.preventDefault();
      if (to()?.key) onChoose(to().key);
    });
  }

  at([id, name]) {
    return this.#names.includes(name) && this.#lines.get(id)?.cells[this.#names.indexOf(name) + 1];
  }

  select(key) {
    for (const cell of this.#table.querySelectorAll("[aria-selected]")) {
      Object.assign(cell, { ariaSelected: null, tabIndex: -1 });
    }
    return Object.assign(this.at(key), { ariaSelected: true, tabIndex: 0 });
  }

  // Draw the rows that have changed, or all of them where the files or the fields have.
  update({ fields, ids, rows }, changed, saving) {
    const shape = JSON.stringify([ids, fields.map((field) => field.name)]);
    if (shape !== this.#shape) this.#build(fields, (changed = ids));
    this.#shape = shape;
    fields.forEach(({ ask, unchecked, right }, at) => {
      const heading = this.#table.tHead.rows[0].cells[at + 1];
      heading.title = `${ask.join(" ")} Click to change.`;
      heading.querySelector("small").textContent = unchecked
        ? `≈ ${percent(right / unchecked)} right`
        : "\xa0";
    });
    for (const id of changed) if (this.#lines.has(id)) this.#fill(id, rows[id], fields, saving);
  }

  #build(fields, ids) {
    this.#names = fields.map((field) => field.name);
    const line = (id) => {
      const cell = (name) => Object.assign(element("td"), { key: [id, name], tabIndex: -1 });
      return element("tr", Object.assign(element("th"), { scope: "row" }), ...this.#names.map(cell));
    };
    this.#lines = new Map(ids.map((id) => [id, line(id)]));
    const heading = (name) =>
      element("th", button(() => this.onEditField(name), name, element("small")));
    const headings = element("tr", element("th", "File"), ...this.#names.map(heading));
    this.#table.replaceChildren(element("thead", headings), element("tbody", ...this.#lines.values()));
  }

  #fill(id, { file, name: short, problem, is_readable, cells }, fields, saving) {
    const [heading, ...boxes] = this.#lines.get(id).cells;
    const title = problem ? `${file}: ${problem}` : file;
    Object.assign(heading, { textContent: short, title, className: problem ? "partly" : "" });
    for (const [at, box] of boxes.entries()) {
      const unsaved = saving.get(`${box.key}`);
      const cell = unsaved ? { text: unsaved.text, state: "saving" } : cells[box.key[1]];
      const [empty, state] = is_readable ? ["…", "waiting"] : ["not read", "unreadable"];
      box.textContent = box.title = cell ? shortText(cell.text, fields[at]) || "none" : empty;
      box.className = cell ? `${cell.state} ${cell.text ? "" : "blank"}`.trim() : state;
    }
  }
}
