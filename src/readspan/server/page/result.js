// Show a reply: the answer, how sure it is, its place in its text, and the other candidates.

import { button, byId, counted, element, percent, styled } from "./elements.js";
import { Viewer } from "./viewer.js";

// Below this score, a span that was not given as the answer is mostly a stray word.
const LEAST_SCORE = 0.03;
const SURE_SCORE = 0.7;
const MOST_LISTED = 2000;

const viewer = new Viewer(byId("document"));
const place = (span) => (span.page ? `${span.file}, page ${span.page}` : (span.file ?? ""));

// Each file is [name, problem, ...controls].
export function listFiles(list, files) {
  const rest = files.length > MOST_LISTED ? [[`and ${files.length - MOST_LISTED} more`]] : [];
  const items = [...files.slice(0, MOST_LISTED), ...rest].map(([name, problem, ...controls]) =>
    element("li", element("span", name, element("small", problem ?? "")), ...controls),
  );
  list.replaceChildren(...items);
}

// The server counts code points, and JavaScript UTF-16 units, of which an emoji has two.
function marked(text, [start, end]) {
  const letters = [...text];
  const part = (from, to) => letters.slice(from, to).join("");
  return [part(0, start), element("mark", part(start, end)), part(end)];
}

// A file's passage shows at once, and gives way to its page when that has come.
async function highlight(span, { context, loader }) {
  const passage = byId("passage");
  const edges = [span.start, span.end];
  passage.replaceChildren(...marked(span.passage ?? context, span.passage_highlight ?? edges));
  [passage.hidden, byId("document").hidden] = [false, !loader];
  passage.scrollTop = passage.firstElementChild.offsetTop - passage.clientHeight / 2;
  byId("place").replaceChildren(span.scanned ? styled("span", "tag", "From a scan") : "", place(span));
  const above = new Set([span.title, span.heading, span.label].filter(Boolean));
  byId("above").textContent = [...above].join(" › ");
  if (loader && (await viewer.show(loader(span.file), [edges], span.page))) {
    passage.replaceChildren();
    passage.hidden = true;
  }
}

// `kind` is "", "none", "unsure" or "guess".
function headline(text, kind, confidence) {
  const tag = { unsure: "Unsure", guess: "Only a guess" }[kind];
  Object.assign(byId("answer"), { textContent: text, className: kind });
  byId("confidence").replaceChildren(tag ? styled("span", "tag", tag) : "", " ", confidence);
}

export function showStatus(status, error = "") {
  headline("", "", status);
  byId("error").textContent = error;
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

// `source` is { context } for a text, and otherwise { files, problems, loader }.
export function showReply(reply, source, isCalibrated) {
  const likely = (score, claim) =>
    isCalibrated ? `${percent(score)} likely ${claim}.` : `Score ${percent(score)}, not calibrated.`;
  const right = (span) => likely(span.score, "to be right");
  const files = source.problems?.size ? "files that were read" : "files";
  const none = likely(reply.score, `that the ${source.files ? `${files} have` : "text has"} none`);
  const isWorthShowing = (span) => span.score >= LEAST_SCORE && /[^\p{P}\s]/u.test(span.answer);
  const shown = reply.candidates.filter((s, rank) => (reply.answer && !rank) || isWorthShowing(s));
  const choices = shown.map((span, rank) => {
    const choose = () => {
      choices.forEach((other, at) => (other.ariaPressed = at === rank));
      byId("evidence").className = reply.answer && !rank ? "" : "guess";
      highlight(span, source);
      const guess = rank ? "This guess" : "The best guess";
      if (!reply.answer) headline("No answer", "none", `${none} ${guess} is marked: ${right(span)}`);
      else if (rank) headline(span.answer, "guess", right(span));
      else headline(span.answer, span.score < SURE_SCORE ? "unsure" : "", right(span));
    };
    const label = element("span", span.answer, " ", element("small", place(span)));
    return button(choose, label, element("b", percent(span.score)));
  });
  headline("No answer", "none", none);
  if (source.files) showUnread(source);
  byId("evidence").hidden = !shown.length;
  byId("candidates").replaceChildren(...choices.map((choice) => element("li", choice)));
  choices[0]?.click();
}
