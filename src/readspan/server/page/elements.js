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

// A field with columns holds its rows as JSON. Any other text gives null.
export function recordsOf(text, field) {
  try {
    const records = field.columns.length && JSON.parse(text);
    return Array.isArray(records) ? records : null;
  } catch {
    return null;
  }
}

export function shortText(text, field) {
  const records = recordsOf(text, field);
  return records ? counted(records.length, "row") : text;
}
