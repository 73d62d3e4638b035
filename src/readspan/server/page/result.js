// Show a reply: the answer, how sure it is, its passage, and the other candidates.

import { button, byId, element } from "./elements.js";

// Below this score, a span that was not given as the answer is mostly a stray word.
const LEAST_SCORE = 0.03;

const percent = (score) => `${Math.round(100 * score)}%`;
const place = (span) => (span.page ? `${span.file}, page ${span.page}` : (span.file ?? ""));

// The server counts code points, and JavaScript UTF-16 units, of which an emoji has two.
function units(text, codePoints) {
  let at = 0;
  for (let left = codePoints; left > 0; left--) at += text.codePointAt(at) > 0xffff ? 2 : 1;
  return at;
}

function highlight(span, context, isAnswer) {
  const text = span.passage ?? context;
  const edges = span.passage_highlight ?? [span.start, span.end];
  const [start, end] = edges.map((at) => units(text, at));
  const mark = element("mark", text.slice(start, end));
  mark.className = isAnswer ? "" : "guess";
  const passage = byId("passage");
  passage.replaceChildren(text.slice(0, start), mark, text.slice(end));
  passage.scrollTop = mark.offsetTop - passage.clientHeight / 2;
  byId("place").textContent = place(span);
  const above = new Set([span.title, span.heading, span.label].filter(Boolean));
  byId("above").textContent = [...above].join(" › ");
}

function headline(text, confidence) {
  byId("answer").textContent = text || "No answer";
  byId("answer").className = text ? "" : "none";
  byId("confidence").textContent = confidence;
}

export function showStatus(status, error = "") {
  byId("answer").textContent = "";
  byId("confidence").textContent = status;
  byId("error").textContent = error;
  byId("evidence").hidden = true;
}

// `context` is null for a reply from files.
export function showReply(reply, context, isCalibrated) {
  const likely = (score, claim) =>
    isCalibrated ? `${percent(score)} likely ${claim}.` : `Score ${percent(score)}, not calibrated.`;
  const right = (span) => likely(span.score, "to be right");
  const none = likely(reply.score, `that the ${context === null ? "files have" : "text has"} none`);
  const isWorthShowing = (span) => span.score >= LEAST_SCORE && /[^\p{P}\s]/u.test(span.answer);
  const shown = reply.candidates.filter((s, rank) => (reply.answer && !rank) || isWorthShowing(s));
  const choices = shown.map((span, rank) => {
    const choose = () => {
      choices.forEach((other, at) => other.setAttribute("aria-pressed", at === rank));
      highlight(span, context, rank === 0 && reply.answer !== "");
      if (rank) headline(span.answer, `Another candidate: ${right(span)}`);
      else if (reply.answer) headline(span.answer, right(span));
      else headline("", `${none} The best guess is underlined: ${right(span)}`);
    };
    const label = element("span", span.answer, " ", element("small", place(span)));
    return button(choose, label, element("b", percent(span.score)));
  });
  headline("", none);
  byId("evidence").hidden = !shown.length;
  byId("candidates").replaceChildren(...choices.map((choice) => element("li", choice)));
  choices[0]?.click();
}
