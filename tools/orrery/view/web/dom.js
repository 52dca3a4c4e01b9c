// Builds elements. A string becomes a text node, so no name or label is ever read as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function element(name, attributes = {}, ...children) {
  return fill(document.createElement(name), attributes, children);
}

export function svgElement(name, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

export function button(text, attributes, action) {
  const node = element("button", attributes, text);
  node.addEventListener("click", action);
  return node;
}

export function byId(id) {
  return document.getElementById(id);
}
