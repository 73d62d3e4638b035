// One cell beside its document: its value, the other candidates, and the ways to correct it.

import { button, byId, element, percent, recordsOf, styled } from "./elements.js";
import { post } from "./requests.js";
import { letSelect } from "./selecting.js";
import { Viewer } from "./viewer.js";

const SEPARATOR = "; ";

export class Editor {
  viewer = new Viewer(byId("document"));
  cell = null; // As the server gave it, once it has.
  #input = byId("value");
  #places = new Map(); // By a value's text: where it stands, if that is known.
  #beforeSelection = [];
  #request = 0;

  // `onSettle` gets the cell's new text and places.
  constructor(onSettle) {
    this.onSettle = onSettle;
    this.beginSelecting = letSelect(this.viewer, (text, place, isNew) => {
      if (!this.cell || this.field.columns.length) return;
      if (isNew) this.#beforeSelection = this.field.many ? this.#values : [];
      this.#places.set(text, [place]);
      this.#values = [...this.#beforeSelection, text];
    });
    this.#input.addEventListener("input", () => this.#refresh());
    byId("none").addEventListener("click", () => this.cell && onSettle("", []));
    byId("editor").addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.cell) onSettle(this.#input.value.trim(), this.#marks);
    });
  }

  get isEdited() {
    return this.#input.value !== (this.cell?.text ?? "");
  }

  get #values() {
    const values = this.field.many ? this.#input.value.split(";") : [this.#input.value];
    return values.map((value) => value.trim()).filter(Boolean);
  }

  set #values(values) {
    this.#input.value = [...new Set(values)].join(SEPARATOR);
    this.#refresh();
  }

  get #marks() {
    if (!this.isEdited && this.cell.text) return this.cell.places;
    return this.#values.flatMap((value) => this.#places.get(value) ?? []);
  }

  // `saved` is a promise of this cell's last correction having been saved.
  async open(id, row, field, saved) {
    const request = ++this.#request;
    if (id !== this.id || row.checksum !== this.checksum) {
      this.load = (wanted) => post("view", { id, ...wanted });
      this.viewer.close("Opening…");
    }
    Object.assign(this, { id, checksum: row.checksum, isReadable: row.is_readable, field, cell: null });
    byId("editor").hidden = !field;
    byId("file").textContent = row.file;
    if (row.problem) byId("file").append(" ", element("small", `(${row.problem})`));
    if (!field) return this.viewer.show(this.load, []);
    byId("field").textContent = field.name;
    byId("question").textContent = field.columns.length ? "Correct its rows in the sheet." : field.ask[0];
    this.#input.hidden = field.columns.length > 0;
    [this.#input.value, byId("editor").ariaBusy] = ["", true];
    await saved;
    const cell = await post("cell", { id, field: field.name });
    if (request !== this.#request) return;
    [this.cell, byId("editor").ariaBusy] = [cell, false];
    if (!this.#input.value) {
      this.#input.value = cell.text;
      if (document.activeElement === this.#input) this.#input.select();
    }
    this.#input.placeholder = field.many ? "None. Put ; between values" : "None";
    this.#places = new Map(cell.candidates.map((each) => [each.text, each.places]));
    this.#describe(cell);
    this.#mark();
  }

  reset() {
    if (!this.cell) return;
    this.#input.value = this.cell.text;
    this.#refresh();
    this.#mark();
  }

  // One value is settled at once. Of many, this one is added or taken out.
  pick(rank) {
    const { text, places } = this.cell?.candidates[rank] ?? {};
    if (!text) return;
    if (!this.field.many) return this.onSettle(text, places);
    const others = this.#values.filter((value) => value !== text);
    this.#values = others.length < this.#values.length ? others : [...others, text];
    this.#mark(places);
  }

  // Without a value, show where the best guess stands.
  #mark(first = []) {
    const marks = [...first, ...this.#marks];
    const guess = (this.cell.state === "settled" ? null : this.cell.candidates[0]?.places) ?? [];
    byId("document").classList.toggle("guess", !this.#marks.length || first.length > 0);
    this.viewer.show(this.load, marks.length ? marks : guess);
  }

  #describe({ state, score, text, value, is_missing, candidates }) {
    const verdicts = {
      waiting: this.isReadable ? "not read yet" : "the file cannot be read",
      settled: is_missing ? "checked, but not found in the file" : "checked",
      stale: "the file has changed since this was checked",
    };
    const { type } = this.field;
    const isParsed = type !== "text" && text && `${value}` !== text;
    const meaning = isParsed ? (value === null ? `, no clear ${type}` : `, read as ${value}`) : "";
    byId("verdict").textContent = (verdicts[state] ?? `${percent(score)} likely right`) + meaning;
    byId("verdict").className = state;
    const rows = recordsOf(text, this.field)?.map((record) => this.#row(record));
    byId("candidates").replaceChildren(...(rows ?? candidates.map((each, rank) => this.#choice(each, rank))));
    this.#refresh();
  }

  #row(record) {
    return styled("li", "record", this.field.columns.map((name) => record[name] ?? "–").join(" · "));
  }

  // Resting on a candidate shows where it stands. A pointer that only passes over moves nothing.
  #choice({ text, score, places }, rank) {
    const parts = [element("kbd", rank + 1), element("span", text), element("small", percent(score))];
    const choice = Object.assign(button(() => this.pick(rank), ...parts), { title: text });
    let pause;
    const show = () => choice.isConnected && this.cell && this.#mark(places);
    choice.onpointerenter = choice.onfocus = () => (pause = setTimeout(show, 250));
    choice.onpointerleave = choice.onblur = () => clearTimeout(pause);
    return element("li", choice);
  }

  #refresh() {
    byId("accept").firstChild.textContent = this.isEdited ? "Save" : "Accept";
    for (const choice of byId("candidates").querySelectorAll("button")) {
      choice.ariaPressed = this.#values.includes(choice.title);
    }
  }
}
