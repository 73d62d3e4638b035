// Users' text reaches the page only as text nodes, never as markup.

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

const byId = (id) => document.getElementById(id);
const form = byId("form");
let isCalibrated = true;
let latestRequest = 0;

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function button(onClick, ...children) {
  const node = element("button", ...children);
  node.type = "button";
  node.addEventListener("click", onClick);
  return node;
}

const percent = (score) => `${Math.round(100 * score)}%`;
const place = (span) => (span.page ? `${span.file}, page ${span.page}` : (span.file ?? ""));

// The server counts code points, and JavaScript UTF-16 units, of which an emoji has two.
function units(text, codePoints) {
  let at = 0;
  for (let left = codePoints; left > 0; left--) at += text.codePointAt(at) > 0xffff ? 2 : 1;
  return at;
}

function highlight(span, context, isAnswer) {
  const text = span.sentence ?? context;
  const [start, end] = (span.highlight ?? [span.start, span.end]).map((at) => units(text, at));
  const mark = element("mark", text.slice(start, end));
  mark.className = isAnswer ? "" : "guess";
  const passage = byId("passage");
  passage.replaceChildren(text.slice(0, start), mark, text.slice(end));
  passage.scrollTop = mark.offsetTop - passage.clientHeight / 2;
  byId("place").textContent = place(span);
}

function confidence({ answer, score, best_guess: guess }) {
  const sure = isCalibrated
    ? `${percent(score)} likely to be right.`
    : `Score ${percent(score)}. This model's scores are not calibrated.`;
  return answer || !guess ? sure : `${sure} The best guess is underlined.`;
}

function show(reply, context) {
  byId("answer").textContent = reply.answer || "No answer";
  byId("answer").className = reply.answer ? "" : "none";
  byId("confidence").textContent = confidence(reply);
  byId("evidence").hidden = !reply.candidates.length;
  // Spans never overlap, so a runner-up can be just the comma beside the answer.
  const shown = reply.candidates.filter((span, rank) => !rank || /[^\p{P}\s]/u.test(span.answer));
  const choices = shown.map((span, rank) => {
    const choose = () => {
      choices.forEach((other, at) => other.setAttribute("aria-pressed", at === rank));
      highlight(span, context, rank === 0 && reply.answer !== "");
    };
    const label = element("span", span.answer, " ", element("small", place(span)));
    return button(choose, label, element("b", percent(span.score)));
  });
  byId("candidates").replaceChildren(...choices.map((choice) => element("li", choice)));
  choices[0]?.click();
}

async function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  if (byId("token").value) headers.Authorization = `Bearer ${byId("token").value.trim()}`;
  const response = await fetch(route, { method: "POST", headers, body: JSON.stringify(body) }).catch(
    () => Promise.reject(new Error("The server cannot be reached.")),
  );
  if (response.status === 401) {
    byId("token-field").hidden = false;
    byId("token").focus();
    throw new Error("Enter this server's token, and ask again.");
  }
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

async function ask() {
  const request = ++latestRequest;
  const context = byId("context").value;
  const body = { question: byId("question").value, top_k: CANDIDATES };
  byId("error").textContent = byId("answer").textContent = "";
  byId("confidence").textContent = "Reading…";
  byId("evidence").hidden = true;
  try {
    const reply = await (form.elements.source.value === "documents"
      ? post("documents/answer", body)
      : post("answer", { ...body, context }));
    if (request === latestRequest) show(reply, context);
  } catch (error) {
    if (request !== latestRequest) return;
    byId("confidence").textContent = "";
    byId("error").textContent = error.message;
  }
}

function showSource() {
  byId("text-field").hidden = form.elements.source.value === "documents";
}

form.addEventListener("change", showSource);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
for (const [question, context] of EXAMPLES) {
  const tryIt = () => {
    form.elements.source.value = "text";
    byId("question").value = question;
    byId("context").value = context;
    showSource();
    ask();
  };
  byId("examples").append(button(tryIt, question));
}

const health = await (await fetch("health")).json();
isCalibrated = health.calibrated;
byId("sources").hidden = !health.documents;
showSource();
