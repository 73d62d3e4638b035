// Select words in the document view, with the pointer or with the arrows.

const NEAR = 200; // In words.

function textOf(words) {
  const isApart = (word, at) => at && words[at - 1].place[1] < word.place[0];
  return words.map((word, at) => (isApart(word, at) ? " " : "") + word.textContent).join("");
}

// Give the nearest word above (-1) or below (1) this one.
function beyond(words, from, by) {
  const own = words[from].getBoundingClientRect();
  const distances = words.slice(Math.max(from - NEAR, 0), from + NEAR).map((word) => {
    const { left, top } = word.getBoundingClientRect();
    const down = by * (top - own.top);
    return [down > own.height / 2 ? 10 * down + Math.abs(left - own.left) : Infinity, word];
  });
  return distances.reduce((a, b) => (b[0] < a[0] ? b : a), [Infinity, words[from]])[1];
}

// `onSelect` gets the text, its place, and whether this selection is a new one.
export function letSelect(viewer, onSelect) {
  const { pane } = viewer;
  let anchor = null;
  let head = null;

  function select(word, isExtended, isNew = !head?.isConnected) {
    [anchor, head] = [isExtended && anchor?.isConnected ? anchor : word, word];
    const words = viewer.words;
    const [first, last] = [anchor, head].map((each) => words.indexOf(each)).sort((a, b) => a - b);
    const chosen = words.slice(first, last + 1);
    for (const each of pane.querySelectorAll(".chosen")) each.classList.remove("chosen");
    for (const each of chosen) each.classList.add("chosen");
    onSelect(textOf(chosen), [chosen[0].place[0], chosen.at(-1).place[1]], isNew);
  }

  // Begin at what was found, or else at the marked value, or else at the first word in view.
  function begin() {
    const { top } = pane.getBoundingClientRect();
    const inView = (word) => word.getBoundingClientRect().top >= top;
    const found = [...pane.querySelectorAll(".found")];
    const first = found[0] ?? pane.querySelector(".marked") ?? viewer.words.find(inView);
    if (first) select(first, false, true);
    if (found.length) select(found.at(-1), true);
    pane.focus();
  }

  pane.addEventListener("pointerdown", ({ target, shiftKey, button }) => {
    if (target.place && !button) select(target, shiftKey, !shiftKey);
  });
  pane.addEventListener("pointerover", ({ target, buttons, pointerType }) => {
    if (target.place && buttons === 1 && pointerType !== "touch") select(target, true);
  });
  pane.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    if (!head?.isConnected) return begin();
    const words = viewer.words;
    const at = words.indexOf(head);
    const to = /Up|Down/.test(event.key) ? beyond(words, at, by) : words[at + by];
    select(to ?? head, event.shiftKey);
    head.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
  return begin;
}
