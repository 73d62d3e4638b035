// Show a reply: the answer, how sure it is, its place in its text, and the other candidates.

import { button, byId, counted, element, percent, styled } from "./elements.js";
import { Viewer } from "./viewer.js";

// Below this score, a span that was not given as the answer is mostly a stray word.
const LEAST_SCORE = 0.03;
const SURE_SCORE = 0.7;
const MOST_LISTED = 2000;

const viewer = new Viewer(byId("document"));
const tag = (text) => styled("span", "tag", text);
const place = ({ file, page, date }) =>
  [file, page && `page ${page}`, date && `dated ${date}`].filter(Boolean).join(", ");

// Each file is [name, problem, ...controls].
export function listFiles(list, files) {
  const rest = files.length > MOST_LISTED ? [[`and ${files.length - MOST_LISTED} more`]] : [];
  const items = [...files.slice(0, MOST_LISTED), ...rest].map(([name, problem, ...controls]) =>
    element("li", element("span", name, element("small", problem ?? "")), ...controls),
  );
  list.replaceChildren(...items);
}

// The server counts code points, and JavaScript UTF-16 units, of which an emoji has two.
function marked(text, places) {
  const letters = [...text];
  const edges = [0, ...places.flat()];
  const parts = edges.map((from, at) => letters.slice(from, edges[at + 1]).join(""));
  return parts.map((part, at) => (at % 2 ? element("mark", part) : part));
}

// A file's passage shows at once, and gives way to its page when that has come.
async function highlight(span, { context, loader }) {
  const passage = byId("passage");
  const edges = [span.start, span.end];
  const places = span.highlights ?? [span.passage_highlight ?? edges];
  passage.replaceChildren(...marked(span.passage ?? span.sentence ?? context, places));
  [passage.hidden, byId("document").hidden] = [false, !loader];
  passage.scrollTop = passage.firstElementChild?.offsetTop - passage.clientHeight / 2;
  byId("place").replaceChildren(span.scanned ? tag("From a scan") : "", place(span));
  const above = new Set([span.title, span.heading, span.label].filter(Boolean));
  byId("above").textContent = [...above].join(" › ");
  if (loader && (await viewer.show(loader(span.file), [edges], span.page))) {
    passage.replaceChildren();
    passage.hidden = true;
  }
}

// `kind` is "", "none", "unsure" or "guess".
function headline(text, kind, confidence) {
  const doubt = { unsure: "Unsure", guess: "Only a guess" }[kind];
  Object.assign(byId("answer"), { textContent: text, className: kind });
  byId("confidence").replaceChildren(doubt ? tag(doubt) : "", " ", confidence);
}

export function showStatus(status, error = "") {
  headline("", "", status);
  [byId("error").textContent, byId("notes").textContent] = [error, ""];
  byId("evidence").hidden = byId("unread").hidden = true;
  viewer.close();
}

function showUnread({ files, problems }) {
  const read = new Set(files);
  const partly = [...problems.keys()].filter((name) => read.has(name)).length;
  const were = (count) => `${counted(count, "file")} ${count === 1 ? "was" : "were"}`;
  const notes = [
    problems.size > partly && `${were(problems.size - partly)} not read`,
    partly && `${were(partly)} read only in part`,
  ];
  byId("unread").hidden = !problems.size;
  byId("unread").firstChild.textContent = notes.filter(Boolean).join(", and ");
  listFiles(byId("unread").lastChild, [...problems]);
}

// List the spans as buttons that open them, and open the first. `label` may give a heading too.
function offer(spans, source, label, onChoose = () => {}) {
  const items = spans.map((span, rank) => {
    const { heading, text } = label(span, rank);
    const score = "score" in span ? element("b", percent(span.score)) : "";
    const choose = () => {
      items.forEach((item, at) => (item.lastChild.ariaPressed = at === rank));
      highlight(span, source);
      onChoose(span, rank);
    };
    const choice = button(choose, element("span", ...text), score);
    return element("li", heading ? element("h2", heading) : "", choice);
  });
  Object.assign(byId("evidence"), { hidden: !spans.length, className: "" });
  byId("candidates").replaceChildren(...items);
  items[0]?.lastChild.click();
}

const withPlace = (span) => ({ text: [span.answer, " ", element("small", place(span))] });

function showPlaces({ places, total = places.length }, source) {
  const shown = places.slice(0, MOST_LISTED);
  const files = counted(new Set(shown.map((each) => each.file)).size, "file");
  const where = shown.length < total ? `The first ${shown.length} are listed, in` : "In";
  if (total) headline(counted(total, "mention"), "", `${where} ${files}.`);
  else headline("No mention", "none", "");
  offer(shown, source, ({ file, date, page, sentence, highlights }, at) => ({
    heading: file !== shown[at - 1]?.file && place({ file, date }),
    text: [...marked(sentence, highlights), element("small", page ? ` page ${page}` : "")],
  }));
}

function showEach(answers, source, remark) {
  const title = `${counted(answers.length, "file")} with an answer`;
  headline(answers.length ? title : "No answer", answers.length ? "" : "none", remark);
  offer(answers, source, (span) => ({
    text: [span.score < SURE_SCORE ? tag("Unsure") : "", ...withPlace(span).text],
  }));
}

function showAnswer(reply, source, isCalibrated) {
  const likely = (score, claim) =>
    isCalibrated ? `${percent(score)} likely ${claim}.` : `Score ${percent(score)}, not calibrated.`;
  const right = (span) => likely(span.score, "to be right");
  const files = source.problems?.size ? "files that were read" : "files";
  const none = likely(reply.score, `that the ${source.files ? `${files} have` : "text has"} none`);
  const isWorthShowing = (span) => span.score >= LEAST_SCORE && /[^\p{P}\s]/u.test(span.answer);
  const shown = reply.candidates.filter((s, rank) => (reply.answer && !rank) || isWorthShowing(s));
  headline("No answer", "none", none);
  offer(shown, source, withPlace, (span, rank) => {
    byId("evidence").className = reply.answer && !rank ? "" : "guess";
    const guess = rank ? "This guess" : "The best guess";
    if (!reply.answer) headline("No answer", "none", `${none} ${guess} is marked: ${right(span)}`);
    else if (rank) headline(span.answer, "guess", right(span));
    else headline(span.answer, span.score < SURE_SCORE ? "unsure" : "", right(span));
  });
}

// `source` is { context } for a text, and otherwise { files, problems, loader }.
export function showReply(reply, source, isCalibrated) {
  if (source.files) showUnread(source);
  // The server's last note counts the unread files, and so does the list of them.
  byId("notes").textContent = reply.notes?.slice(0, reply.unread ? -1 : undefined).join(" ") ?? "";
  if (reply.places) showPlaces(reply, source);
  else if (reply.answers) showEach(reply.answers, source, `Of ${counted(source.files.length, "file")} read.`);
  else if (reply.ties?.length) showEach(reply.ties, source, "They answer about equally. Say which one you mean.");
  else showAnswer(reply, source, isCalibrated);
}
