// Making elements. Strings always become text nodes, so no name or comment is ever read as markup.

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Functions are listeners, and `--names` are CSS variables. What is false or null is left out. */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (isPresent(value)) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(isPresent));
  return element;
}

/** Replace an element's children. Keyboard focus passes to the new one that has the same id. */
export function redraw(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.id;
  element.replaceChildren(...children.flat().filter(isPresent));
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

export const select = (attributes, labels, chosen) =>
  html("select", attributes, choices(labels, chosen));

export const choices = (labels, chosen) =>
  Object.entries(labels).map(([value, label]) =>
    html("option", { value, selected: value === chosen }, label));

const isPresent = (value) => value !== false && value !== null && value !== undefined;
