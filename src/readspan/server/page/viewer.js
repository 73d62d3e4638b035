// The document view that both pages share: a page's picture or its blocks, with places marked.
// A place is [start, end] in the document's text, in code points.

import { button, element, styled } from "./elements.js";

// A word without the punctuation around it, or one other sign.
const WORD = /([\p{L}\p{N}\p{Sc}](?:\S*[\p{L}\p{N}\p{M}%\p{Sc}])?|\S)/u;
const TAGS = { title: "h3", heading: "h4", code: "pre" };

const length = (text) => [...text].length;
const overlap = (one, other) => one[0] < other[1] && other[0] < one[1];

// Give the spaces as text, and each word as an element that knows its place.
function words(start, text) {
  return text.split(WORD).map((piece, at) => {
    const place = [start, (start += length(piece))];
    return at % 2 ? Object.assign(styled("span", "word", piece), { place }) : piece;
  });
}

function markedRun([start, text], places) {
  const letters = [...text];
  const cuts = places.flat().map((at) => Math.min(Math.max(at - start, 0), letters.length));
  const edges = [...new Set([0, ...cuts, letters.length])].sort((a, b) => a - b);
  const run = element("span");
  edges.slice(1).forEach((to, at) => {
    const from = edges[at];
    const isMarked = places.some((place) => overlap(place, [start + from, start + to]));
    const parent = isMarked ? run.appendChild(element("mark")) : run;
    for (const piece of words(start + from, letters.slice(from, to).join(""))) parent.append(piece);
  });
  return run;
}

function laidOut({ lines }, places) {
  const paper = styled("div", "paper text");
  for (const { kinds, level, runs, names } of lines) {
    const cells = runs?.map((run) => (run ? markedRun(run, places) : ""));
    if (!names && kinds[0] !== "row") {
      const line = paper.appendChild(styled(TAGS[kinds[0]] ?? "p", kinds.join(" "), ...cells));
      line.style.setProperty("--level", level);
      continue;
    }
    if (paper.lastChild?.tagName !== "TABLE") paper.append(element("table"));
    const table = paper.lastChild;
    if (!names) {
      table.append(element("tr", ...cells.map((cell) => element("td", cell))));
      continue;
    }
    // The document's own header row stays where it names the columns one for one.
    const above = [...(table.lastChild?.cells ?? [])].map((cell) => cell.textContent);
    const isHeader = above.length && above.every((text) => names.some((n) => n.includes(text)));
    if (isHeader && above.length !== names.length) table.lastChild.remove();
    if (!isHeader || above.length !== names.length) {
      table.append(element("tr", ...names.map((name) => element("td", name))));
    }
    table.lastChild.className = "columns";
  }
  return paper;
}

function placed(node, [left, top, right, bottom]) {
  const [x, y, width, height] = [left, top, right - left, bottom - top].map((n) => `${100 * n}%`);
  Object.assign(node.style, { left: x, top: y, width, height });
  return node;
}

function drawn(view, places) {
  const { width, height, picture: src } = view;
  const picture = Object.assign(element("img"), { src, width, height, alt: `Page ${view.page}` });
  const paper = styled("div", "paper picture", picture);
  let last = null; // The words of one place on one line share a box.
  for (const [start, end, text, box] of view.words) {
    const across = (at) => box[0] + ((box[2] - box[0]) * (at - start)) / (end - start);
    for (const word of words(start, text).filter((piece) => piece.place)) {
      paper.append(placed(word, [across(word.place[0]), box[1], across(word.place[1]), box[3]]));
    }
    paper.append(" ");
    const place = places.find((each) => overlap(each, [start, end]));
    const middle = (box[1] + box[3]) / 2;
    if (place && last?.place === place && last.box[1] < middle && middle < last.box[3]) {
      last.box = box.map((edge, at) => (at < 2 ? Math.min : Math.max)(edge, last.box[at]));
      placed(last.mark, last.box).append(` ${text}`);
    } else if (place) {
      last = { place, box, mark: paper.appendChild(placed(element("mark", text), box)) };
    }
  }
  return paper;
}

export class Viewer {
  #load; // From { page, at, find } to a promise of the server's view.
  #view = null;
  #places = [];
  #request = 0;
  #found = null;

  constructor(root) {
    this.finder = Object.assign(element("input"), { type: "search", placeholder: "Find" });
    this.finder.ariaLabel = "Find in the document";
    this.finder.addEventListener("keydown", (event) => event.key === "Enter" && this.#find());
    this.back = Object.assign(button(() => this.turn(-1), "‹"), { ariaLabel: "Previous page" });
    this.on = Object.assign(button(() => this.turn(1), "›"), { ariaLabel: "Next page" });
    this.pager = styled("span", "pager", this.back, element("span"), this.on);
    const enlarge = button(() => {
      enlarge.ariaPressed = this.pane.classList.toggle("large");
      this.#reveal(".marked");
    }, "Zoom");
    this.note = Object.assign(styled("span", "note"), { ariaLive: "polite" });
    this.pane = Object.assign(styled("div", "pane"), { tabIndex: 0, role: "document" });
    this.pane.ariaLabel = "The document";
    root.classList.add("viewer");
    root.append(styled("div", "tools", this.finder, this.note, this.pager, enlarge), this.pane);
    this.close();
  }

  get words() {
    return [...this.pane.querySelectorAll(".word")];
  }

  close(note = "") {
    this.#request++;
    this.#load = this.#view = this.#found = null;
    this.pane.replaceChildren(styled("p", "note", note));
    this.note.textContent = "";
    this.pager.hidden = true;
  }

  // Resolves to whether the places are now shown. `page` is the first one's, if that is known.
  async show(load, places, page = null) {
    if (load !== this.#load) this.close("Opening…");
    [this.#load, this.#places, this.#found] = [load, places, null];
    const at = places[0]?.[0] ?? 0;
    const words = this.words;
    const isHere = words.length && words[0].place[0] <= at && at < words.at(-1).place[1];
    if (!isHere && (places.length || !this.#view)) return this.#fetch({ at, page });
    this.#request++;
    this.#draw();
    return true;
  }

  turn(by) {
    const page = this.#view?.page + by;
    if (1 <= page && page <= this.#view.pages) return this.#fetch({ page });
  }

  async #find() {
    const [find, at] = [this.finder.value, this.#found?.[1] ?? 0];
    if (this.#view && find.trim()) await this.#fetch({ find, at, page: this.#view.page });
  }

  async #fetch(wanted) {
    const request = ++this.#request;
    const view = await this.#load(wanted).catch((error) => error);
    if (request !== this.#request) return false;
    if (view instanceof Error) {
      this.close(view.message);
      return false;
    }
    [this.#view, this.#found] = [view, view.found];
    this.#draw();
    if (wanted.find && !view.found) this.note.textContent = "Not found";
    return true;
  }

  #draw() {
    const { page, pages, picture } = this.#view;
    const paper = (picture ? drawn : laidOut)(this.#view, this.#places);
    const scrolled = this.pane.dataset.page === `${page}` ? this.pane.scrollTop : 0;
    this.pane.replaceChildren(paper);
    [this.pane.dataset.page, this.pane.scrollTop] = [page, scrolled];
    for (const { place, classList } of this.words) {
      if (this.#found && overlap(place, this.#found)) classList.add("found");
      if (this.#places.length && overlap(place, this.#places[0])) classList.add("marked");
    }
    this.note.textContent = "";
    this.pager.hidden = pages < 2;
    this.pager.children[1].textContent = `${picture ? "Page" : "Part"} ${page} of ${pages}`;
    [this.back.ariaDisabled, this.on.ariaDisabled] = [page === 1, page === pages];
    this.#reveal(this.#found ? ".found" : ".marked");
  }

  // Scroll the pane alone, and only if it must.
  #reveal(selector) {
    const box = this.pane.querySelector(selector)?.getBoundingClientRect();
    const pane = this.pane.getBoundingClientRect();
    const inView = Math.max(Math.min(pane.bottom, innerHeight) - pane.top, 120);
    if (box && (box.top < pane.top + 30 || box.bottom > pane.top + inView - 30)) {
      this.pane.scrollTop += box.top - pane.top - inView / 2;
    }
    if (box) this.pane.scrollLeft += (box.left + box.right - pane.left - pane.right) / 2;
  }
}
