// Describing elements, and updating the page to match.
//
// `render` changes elements in place. Replacing one would lose a click that is under way on it,
// close its menu, or take away its focus. Strings always become text, never markup.

export const byId = (id) => document.getElementById(id);

const describer = (namespace) => (tag, attributes, ...children) =>
  ({ namespace, tag, attributes, children: present(children) });

/** Functions are listeners, and `--names` are CSS variables. What is false or null is left out.
 * Among siblings, an element is known by its `key` or `id`, or else by its tag and its order. */
export const html = describer("http://www.w3.org/1999/xhtml");
export const svg = describer("http://www.w3.org/2000/svg");

export function render(parent, ...children) {
  const focused = document.activeElement;
  updateChildren(parent, present(children));
  // An element that changes places loses the focus.
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
}

export const select = (attributes, labels) =>
  html("select", attributes,
    Object.entries(labels).map(([value, label]) => html("option", { key: value, value }, label)));

/** Buttons use `aria-disabled`, because `disabled` would take away their focus. */
export function enable(id, isEnabled) {
  byId(id).setAttribute("aria-disabled", !isEnabled);
}

export const isEnabled = (element) => element.getAttribute("aria-disabled") !== "true";

const [REPEAT_PIXELS, DOUBLE_TAP_MS, DOUBLE_CLICK_MS] = [8, 300, 700];

/** Within these elements, a double click or a held key counts once. */
export function ignoreRepeats(...elements) {
  let [first, pointer] = [{ timeStamp: -Infinity }, "mouse"];
  for (const element of elements) {
    element.addEventListener("pointerdown", ({ pointerType }) => (pointer = pointerType));
    element.addEventListener("click", (event) => {
      if (event.detail === 0) return; // from the keyboard
      // `detail` counts the clicks in a row, but some browsers do not count taps.
      const limit = event.detail > 1 ? DOUBLE_CLICK_MS : pointer === "touch" ? DOUBLE_TAP_MS : 0;
      const isSoon = event.timeStamp - first.timeStamp < limit;
      const isNear = Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < REPEAT_PIXELS;
      if (isSoon && isNear) event.stopImmediatePropagation();
      else first = event;
    }, { capture: true });
    element.addEventListener("keydown", (event) => {
      if (!event.repeat || (event.key !== "Enter" && event.key !== " ")) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    }, { capture: true });
  }
}

const isPresent = (value) => value !== false && value !== null && value !== undefined;
const present = (children) => children.flat(Infinity).filter(isPresent);

const rendered = new WeakMap(); // for each node: its key, and the attributes that it was given

function updateChildren(parent, children) {
  const counts = new Map();
  const wanted = new Map(children.map((child) => {
    const kind = `${child.tag} ${child.attributes?.key ?? child.attributes?.id}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return [`${kind} ${counts.get(kind)}`, child];
  }));
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const key = rendered.get(node)?.key;
    if (wanted.has(key)) kept.set(key, node);
    else node.remove();
  }
  let next = parent.firstChild;
  for (const [key, child] of wanted) {
    const node = kept.get(key) ??
      (child.tag ? document.createElementNS(child.namespace, child.tag) : new Text());
    if (child.tag) {
      updateChildren(node, child.children);
      updateAttributes(node, rendered.get(node)?.attributes ?? {}, child.attributes);
    } else if (node.data !== String(child)) node.data = child;
    rendered.set(node, { key, attributes: child.attributes });
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** Only what has changed is set, so what the user has opened or typed stays as it is. */
function updateAttributes(element, before, after) {
  for (const name of Object.keys({ ...before, ...after })) {
    const value = after[name];
    if (name === "key" || value === before[name]) continue;
    if (typeof (value || before[name]) === "function") element[`on${name}`] = value || null;
    else if (name.startsWith("--")) element.style.setProperty(name, value ?? "");
    else if (name === "value" && element.tagName === "SELECT") element.value = value;
    else if (isPresent(value)) element.setAttribute(name, value);
    else element.removeAttribute(name);
  }
}
