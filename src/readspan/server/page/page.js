// The form: what to read from, and the question.

import { button, byId, counted } from "./elements.js";
import { post } from "./requests.js";
import { listFiles, showReply, showStatus } from "./result.js";
import { addFiles, dropped, ownFiles, packed } from "./uploads.js";

const BRIDGE =
  "The Forth Bridge is a railway bridge west of Edinburgh. It was designed by John Fowler and " +
  "Benjamin Baker, and opened in 1890. Building it took 54,000 tonnes of steel.";
const NOTE =
  "Hi team 👋 The planning meeting has moved to Thursday at 3 pm because the projector is " +
  "broken. Please send your slides to Priya by Wednesday.";
const EXAMPLES = [
  ["Who designed the bridge?", BRIDGE],
  ["Why has the meeting moved?", NOTE],
  ["Who is the mayor of Glasgow?", BRIDGE],
];
const CANDIDATES = 4;
const MOST_PLACES = 2000;
const SECONDS_FOR_TEXT = 30;
const SECONDS_FOR_FILES = { answer: 120, search: 120, each: 1800 };

const form = byId("form");
const choice = form.elements.source;
const setAside = []; // The user's own [question, text] pairs that something took the place of.
let waiting = new AbortController(); // For the latest question.
let adding = Promise.resolve();
// Should this fail, the first question will name the cause.
const health = fetch("health")
  .then((response) => response.json())
  .catch(() => ({ calibrated: true, most_bytes: Infinity, most_files: Infinity }));

// A result must not outlive what it was read from.
function forgetResult() {
  waiting.abort();
  waiting = new AbortController();
  showStatus("The answer will appear here.");
}

async function listOwnFiles(problems) {
  problems ??= packed(await health).problems;
  const files = [...ownFiles.keys()].map((name) => {
    const remove = () => {
      ownFiles.delete(name);
      forgetResult();
      listOwnFiles();
      byId("chooser").focus();
    };
    const control = Object.assign(button(remove, "Remove"), { ariaLabel: `Remove ${name}` });
    return [name, problems.get(name), control];
  });
  listFiles(byId("own-files"), files.sort((a, b) => !a[1] - !b[1]));
}

function add(files) {
  choice.value = "files";
  forgetResult();
  adding = adding.then(async () => {
    await addFiles(await files, await health);
    await listOwnFiles();
  });
}

// Give each file one function that loads its pages, so that the viewer knows it again.
function loaders(load) {
  const made = new Map();
  return (name) => made.get(name) ?? made.set(name, (wanted) => load(name, wanted)).get(name);
}

async function listServed() {
  const { files, ids, ...listing } = await post("documents/files", {});
  const problems = new Map(Object.entries(listing.problems));
  const names = [...new Set([...problems.keys(), ...files])];
  listFiles(byId("served-files"), names.map((name) => [name, problems.get(name)]));
  const unread = names.length - files.length;
  byId("served-count").textContent =
    counted(files.length, "file") + (unread ? `, and ${unread} that could not be read` : "");
  const load = (name, wanted) => post("documents/view", { id: ids[files.indexOf(name)], ...wanted });
  return { files, problems, loader: loaders(load) };
}

function consult(source, question, more = {}) {
  const { route, since, until, only } = Object.fromEntries(new FormData(form));
  const filters = Object.entries({ since, until, only }).filter(([, value]) => value.trim());
  const asked = {
    answer: { question, top_k: CANDIDATES },
    each: { question },
    search: { words: question, most: MOST_PLACES },
  };
  const body = { ...asked[route], ...Object.fromEntries(filters), ...more };
  return post(`${source}/${route}`, body, SECONDS_FOR_FILES[route], waiting);
}

// Each of these gives a reply, and what it was read from.
const asking = {
  async text(question) {
    const context = byId("context").value;
    if (!context.trim()) throw new Error("Paste a text first.");
    const body = { question, context, top_k: CANDIDATES };
    return [await post("answer", body, SECONDS_FOR_TEXT, waiting), { context }];
  },

  async files(question) {
    await adding;
    if (!ownFiles.size) throw new Error("Add a file first.");
    const { files, problems } = packed(await health);
    const reply = files.length ? await consult("files", question, { files }) : { files };
    for (const problem of Object.entries(reply.problems ?? {})) problems.set(...problem);
    listOwnFiles(problems);
    if (!reply.files.length) {
      const [only, other] = problems;
      throw new Error(other ? "None of the files could be read." : `${only.join(": ")}.`);
    }
    const load = (name, wanted) =>
      post("files/view", { file: files.find((file) => file.name === name), ...wanted });
    return [reply, { files: reply.files, problems, loader: loaders(load) }];
  },

  documents: async (question) => [await consult("documents", question), await listServed()],
};

async function ask() {
  forgetResult();
  const request = waiting;
  showStatus("Reading…");
  byId("result").scrollIntoView({ block: "nearest" });
  try {
    const [reply, source] = await asking[choice.value](byId("question").value);
    const { calibrated } = await health;
    if (request === waiting) showReply(reply, source, calibrated);
  } catch (error) {
    if (request === waiting) showStatus("", error.message);
  }
  byId("result").scrollIntoView({ block: "nearest" });
}

// Put a question and a text in the form, and give what the user had typed there, if anything.
function exchange(pair) {
  const inputs = [byId("question"), byId("context")];
  const typed = inputs.map((input) => input.value);
  inputs.forEach((input, at) => (input.value = pair[at]));
  choice.value = "text";
  const isOwn = (text) => text.trim() && !EXAMPLES.flat().includes(text);
  return typed.some(isOwn) ? [typed] : [];
}

function tryExample(example) {
  setAside.push(...exchange(example));
  byId("restore").hidden = !setAside.length;
  ask();
}

async function followSource() {
  byId("served-choice").hidden = !(await health).documents;
  if (choice.value === "documents") listServed().catch((error) => showStatus("", error.message));
}

for (const example of EXAMPLES) {
  byId("examples").append(button(() => tryExample(example), example[0]));
}
byId("restore").addEventListener("click", () => {
  setAside.unshift(...exchange(setAside.pop()));
  byId("restore").hidden = !setAside.length;
  forgetResult();
});
byId("chooser").addEventListener("change", ({ target }) => {
  add([...target.files].map((file) => [file.name, file]));
  target.value = "";
});
for (const name of ["dragover", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (name === "drop") add(dropped(event.dataTransfer));
  });
}
form.addEventListener("change", ({ target }) => {
  if (target.name !== "source") return;
  forgetResult();
  followSource();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
addEventListener("pageshow", followSource);
