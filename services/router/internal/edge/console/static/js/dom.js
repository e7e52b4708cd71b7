// Builds elements. A string is always a text node or an attribute's value, never markup.

const SVG = 'http://www.w3.org/2000/svg';

/** h('a.button.primary', {href}, 'Open'). The attributes may be left out. */
export const h = (spec, ...rest) => build((tag) => document.createElement(tag), spec, rest);

/** Like h, for SVG. */
export const svg = (spec, ...rest) => build((tag) => document.createElementNS(SVG, tag), spec, rest);

/** Replaces an element's children. Lists are flattened, and false, null and '' are left out. */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) fragment.append(child);
  }
  element.replaceChildren(fragment);
  return element;
}

function build(create, spec, rest) {
  const [tag, ...classes] = spec.split('.');
  const element = create(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    // The security policy refuses a style attribute, and allows this.
    else if (name === 'style') Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? '' : value);
  }
  if (classes.length) element.classList.add(...classes);
  return fill(element, rest);
}
