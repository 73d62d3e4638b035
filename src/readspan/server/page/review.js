// The review page: keep up with the server, save corrections in order, and obey the keys.

import { Editor } from "./editor.js";
import { byId, counted, percent, shortText } from "./elements.js";
import { editField } from "./fields.js";
import { Grid } from "./grid.js";
import { post } from "./requests.js";

const MILLISECONDS_BETWEEN_LOOKS = 500;

const grid = new Grid((key) => choose(key), changeField);
const editor = new Editor(settle);
const saving = new Map(); // By cell: a correction that is not on disk yet.
const passed = new Set(); // Cells that "Next" has shown in this round.
const undoable = [];
let unsaved = []; // Corrections that failed, to be tried again.
let refusal = "";
let state = { version: 0, ids: [], fields: [], rows: {}, next: [] };
let current = null; // The chosen cell.
let isFollowingNext = false;
let queue = Promise.resolve();

const fieldNamed = (name) => state.fields.find((field) => field.name === name);

function showTrouble(other = state.trouble) {
  const lost = unsaved.length ? `${counted(unsaved.length, "correction")} not saved. ` : "";
  const message = lost + (refusal || other || "");
  byId("trouble").hidden = !message;
  if (byId("trouble").firstElementChild.textContent !== message) {
    byId("trouble").firstElementChild.textContent = message;
  }
  byId("retry").hidden = !unsaved.length;
}

function showSummary({ fields, ids, rows, sheet }) {
  const [settled, unchecked, doubtful, right] = ["settled", "unchecked", "doubtful", "right"].map(
    (count) => fields.reduce((sum, field) => sum + field[count], 0),
  );
  const unread = ids.filter((id) => !rows[id].is_readable).length;
  const files = counted(ids.length, "file") + (unread ? ` (${unread} not read)` : "");
  const learned = fields.filter((field) => field.is_learned).length;
  const how = learned === fields.length ? "by cross-validation" : learned ? "partly by cross-validation" : "by the model's own scores";
  document.title = `${sheet} – readspan review`;
  byId("counts").textContent = `${sheet}: ${files}, ${counted(settled, "cell")} checked, ${doubtful} doubtful`;
  byId("estimate").textContent = unchecked
    ? `About ${Math.round(right)} of ${counted(unchecked, "unchecked cell")} are right (${percent(right / unchecked)}), ${how}`
    : fields.length ? "" : "Add a field to begin: a question to ask every file.";
}

function showWork({ work, trouble }) {
  showTrouble((state.trouble = trouble));
  byId("work").hidden = !work;
  if (!work) return;
  const [doing, value, max] = work;
  byId("work").firstChild.textContent = `${doing}: ${value} of ${max}`;
  Object.assign(byId("work").lastChild, { value, max });
}

async function look() {
  const news = await post("state", { since: state.version });
  showWork(news);
  if (!news.rows || news.version < state.version) return;
  const before = current && JSON.stringify(state.rows[current[0]]?.cells[current[1]]);
  const hadFocus = Boolean(document.activeElement.key);
  state = { ...news, rows: { ...state.rows, ...news.rows } };
  grid.update(state, Object.keys(news.rows), saving);
  showSummary(state);
  if (!current || !grid.at(current)) return choose([state.ids[0], state.fields[0]?.name], false, !byId("dialog").open);
  const box = grid.select(current);
  if (hadFocus) box.focus({ preventScroll: true });
  // What a person is judging stays as it is while readspan learns. Other news reaches the editor.
  const cell = state.rows[current[0]].cells[current[1]];
  const isNews = [editor.cell?.state, cell?.state].some((each) => /waiting|settled|stale/.test(each));
  const isLate = editor.cell?.is_early && current[0] in news.rows;
  if (!editor.isEdited && (isLate || (isNews && JSON.stringify(cell) !== before))) open();
}

function open() {
  const [id, name] = current;
  const saved = saving.has(`${current}`) ? queue : null;
  editor.open(id, state.rows[id], fieldNamed(name), saved).catch((error) => showTrouble(error.message));
}

function choose(key, byNext = false, takesFocus = true) {
  if (!state.rows[key[0]] || (`${key}` === `${current}` && !key[1])) return;
  [current, isFollowingNext] = [key, byNext];
  if (grid.at(key)) {
    const box = grid.select(key);
    box.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (takesFocus) box.focus({ preventScroll: true });
  }
  open();
}

function next() {
  const left = state.next.filter((key) => !saving.has(`${key}`));
  if (left.every((key) => passed.has(`${key}`))) passed.clear();
  const key = left.find((each) => !passed.has(`${each}`));
  if (!key) return void (byId("saved").textContent = "No cell is left to check.");
  passed.add(`${key}`);
  choose(key, true);
}

// `change` is { key, text, places, seen }. A null text gives the cell back to readspan.
function save(change, undoing = null) {
  const { key, text, places, seen } = change;
  saving.set(`${key}`, change);
  grid.update(state, [key[0]], saving);
  byId("saved").textContent = "Saving…";
  queue = queue.then(async () => {
    let note = `Saved in ${state.sheet}: ${key[1]} of ${state.rows[key[0]].name} is `;
    note += text === null ? "unchecked again." : text ? `“${shortText(text, fieldNamed(key[1]))}”.` : "none.";
    try {
      const stored = await post("settle", { id: key[0], field: key[1], text, places, seen });
      if (stored.is_unclear) note += ` That is no clear ${fieldNamed(key[1])?.type}.`;
      if (undoing) undoable.push({ ...undoing, seen: stored.text });
      refusal = unsaved.length ? refusal : "";
    } catch (error) {
      [note, refusal] = ["", error.message];
      if (![404, 409].includes(error.status)) unsaved.push([change, undoing]);
    }
    await look().catch(() => showTrouble());
    if (saving.get(`${key}`) === change) saving.delete(`${key}`);
    grid.update(state, [key[0]], saving);
    byId("saved").textContent = saving.size ? "Saving…" : note;
    byId("undo").disabled = !undoable.length;
  });
}

function settle(text, places) {
  const { state: was, text: shown, places: marks } = editor.cell;
  const seen = /settled|stale/.test(was) ? shown : null;
  if (was === "waiting" && !text && document.activeElement.key) return;
  unsaved = unsaved.filter(([{ key }]) => `${key}` !== `${current}`);
  save({ key: current, text, places, seen }, { key: current, text: seen, places: marks });
  const key = current;
  if (isFollowingNext) next();
  if (current === key) choose(key);
}

async function undo() {
  await queue;
  const change = undoable.pop();
  if (!change) return;
  save(change);
  passed.delete(`${change.key}`);
  choose(change.key, isFollowingNext);
}

async function changeField(name) {
  const saved = await editField(fieldNamed(name), state.types);
  await look();
  if (saved) choose([current?.[0] ?? state.ids[0], saved]);
}

const KEYS = {
  n: next,
  u: undo,
  f: () => changeField(),
  x: () => byId("none").click(),
  e: () => byId("value").select(),
  s: editor.beginSelecting,
  "/": () => editor.viewer.finder.select(),
  "[": () => editor.viewer.turn(-1),
  "]": () => editor.viewer.turn(1),
};

document.addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey, repeat } = event;
  let act = null;
  if (byId("dialog").open) return;
  if (key === "Escape") {
    // What was found stays, so that S can select it.
    act = () => {
      if (target !== editor.viewer.finder) editor.reset();
      if (current && grid.at(current)) grid.at(current).focus();
    };
  } else if (target.matches("input")) return;
  else if ((ctrlKey || metaKey) && !altKey) act = key === "z" && undo;
  else if (key === "Enter") act = !target.matches("button") && (() => byId("editor").requestSubmit());
  else if (/^[1-9]$/.test(key)) act = !altKey && (() => editor.pick(key - 1));
  else act = (!altKey || /\W/.test(key)) && KEYS[key.toLowerCase()];
  if (!act) return;
  event.preventDefault();
  if (!repeat) act();
});
byId("add").addEventListener("click", KEYS.f);
byId("undo").addEventListener("click", undo);
byId("next").addEventListener("click", next);
byId("retry").addEventListener("click", () => unsaved.splice(0).forEach((each) => save(...each)));
addEventListener("beforeunload", (event) => {
  if (saving.size || unsaved.length) event.preventDefault();
});

for (let isFirst = true; ; isFirst = false) {
  await look().catch((error) => showTrouble(`${error.message} Run the same command to go on.`));
  if (isFirst && state.types && !state.fields.length) changeField();
  await new Promise((done) => setTimeout(done, MILLISECONDS_BETWEEN_LOOKS));
}
