// Users' text reaches the page only as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

export const styled = (tag, className, ...children) =>
  Object.assign(element(tag, ...children), { className });

export function button(onClick, ...children) {
  const node = element("button", ...children);
  node.type = "button";
  node.addEventListener("click", onClick);
  return node;
}

export const percent = (score) => `${Math.round(100 * score)}%`;
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// A field with columns holds its rows as JSON, which is too much to show.
export function shortText(text, field) {
  if (!field?.has_rows || !text) return text;
  try {
    return counted(JSON.parse(text).length, "row");
  } catch {
    return text;
  }
}
