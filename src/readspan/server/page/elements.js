// Users' text reaches the page only as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

export function button(onClick, ...children) {
  const node = element("button", ...children);
  node.type = "button";
  node.addEventListener("click", onClick);
  return node;
}
