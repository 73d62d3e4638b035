// The form: what to read from, and the question.

import { button, byId, element } from "./elements.js";
import { encoded, post } from "./requests.js";
import { showReply, showStatus } from "./result.js";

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
const SECONDS_FOR_TEXT = 30;
const SECONDS_FOR_FILES = 75;
const MOST_LISTED = 2000;

const form = byId("form");
const ownFiles = new Map();
let health = { calibrated: true, documents: false, most_bytes: Infinity };
let latestRequest = 0;
let setAside = null; // The text and question that an example took the place of.

function fileItem(name, problem, ...controls) {
  return element("li", element("span", name, element("small", problem ?? "")), ...controls);
}

function listOwnFiles(problems = {}) {
  const causes = new Map(Object.entries(problems));
  const items = [...ownFiles.keys()].map((name) => {
    const remove = button(() => ownFiles.delete(name) && listOwnFiles(problems), "Remove");
    remove.setAttribute("aria-label", `Remove ${name}`);
    return fileItem(name, causes.get(name), remove);
  });
  byId("own-files").replaceChildren(...items);
}

function addFiles(files) {
  for (const file of files) ownFiles.set(file.name, file);
  listOwnFiles();
  showSource("files");
}

async function listServed() {
  const { files, problems } = await post("documents/files", {}, SECONDS_FOR_FILES);
  const causes = new Map(Object.entries(problems));
  const names = [...new Set([...causes.keys(), ...files])];
  const items = names.slice(0, MOST_LISTED).map((name) => fileItem(name, causes.get(name)));
  if (names.length > MOST_LISTED) items.push(fileItem(`and ${names.length - MOST_LISTED} more`));
  byId("served-files").replaceChildren(...items);
  const unread = names.length - files.length;
  byId("served-count").textContent =
    `${files.length} file${files.length === 1 ? "" : "s"}` +
    (unread ? `, and ${unread} that could not be read` : "");
}

async function askOwnFiles(body) {
  const files = [...ownFiles.values()];
  if (!files.length) throw new Error("Add a file first.");
  // Base64 takes four bytes for three.
  const [size, most] = [files.reduce((sum, file) => sum + file.size, 0), 0.74 * health.most_bytes];
  const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
  if (size > most) {
    throw new Error(
      `These files are ${megabytes(size)}, and the limit is ${megabytes(most)}. ` +
        "Remove some, or use readspan ask.",
    );
  }
  body.files = await Promise.all(files.map(encoded));
  const reply = await post("files/answer", body, SECONDS_FOR_FILES);
  listOwnFiles(reply.problems);
  if (reply.files.length) return reply;
  const causes = Object.entries(reply.problems).map((pair) => `${pair.join(": ")}.`);
  throw new Error(causes.length === 1 ? causes[0] : "None of the files could be read.");
}

async function askServed(body) {
  const reply = await post("documents/answer", body, SECONDS_FOR_FILES);
  listServed().catch(() => {}); // The list keeps what it had.
  return reply;
}

async function askText(body, context) {
  if (!context.trim()) throw new Error("Paste a text first.");
  return post("answer", { ...body, context }, SECONDS_FOR_TEXT);
}

async function ask() {
  const request = ++latestRequest;
  const source = form.elements.source.value;
  const context = source === "text" ? byId("context").value : null;
  const asking = { text: askText, files: askOwnFiles, documents: askServed }[source];
  showStatus("Reading…");
  byId("result").scrollIntoView({ block: "nearest" });
  try {
    const reply = await asking({ question: byId("question").value, top_k: CANDIDATES }, context);
    if (request === latestRequest) showReply(reply, context, health.calibrated);
  } catch (error) {
    if (request === latestRequest) showStatus("", error.message);
  }
  byId("result").scrollIntoView({ block: "nearest" });
}

function showSource(source = form.elements.source.value) {
  form.elements.source.value = source;
  for (const part of form.querySelectorAll("[data-source]")) {
    part.hidden = part.dataset.source !== source;
  }
}

function fill(question, context) {
  byId("question").value = question;
  byId("context").value = context;
  byId("restore").hidden = !setAside;
  showSource("text");
}

function tryExample(question, context) {
  const typed = byId("context").value;
  if (typed.trim() && !EXAMPLES.some(([, text]) => text === typed)) {
    setAside = [byId("question").value, typed];
  }
  fill(question, context);
  ask();
}

for (const example of EXAMPLES) {
  byId("examples").append(button(() => tryExample(...example), example[0]));
}
byId("restore").addEventListener("click", () => {
  const typed = setAside;
  setAside = null;
  latestRequest++;
  fill(...typed);
  showStatus("The answer will appear here.");
});
byId("chooser").addEventListener("change", ({ target }) => {
  addFiles([...target.files]);
  target.value = "";
});
for (const name of ["dragover", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (name === "drop") addFiles(event.dataTransfer.files);
  });
}
form.addEventListener("change", ({ target }) => {
  if (target.name !== "source") return;
  showSource();
  if (target.value === "documents") listServed().catch((error) => showStatus("", error.message));
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});

showSource();
health = await fetch("health")
  .then((response) => response.json())
  .catch(() => health); // The first question will name the cause.
byId("served-choice").hidden = !health.documents;
