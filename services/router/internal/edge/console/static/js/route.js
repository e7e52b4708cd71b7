// The address after the #: a page, perhaps an id, and the page's filters.

export function currentRoute() {
  const [, page, id, query] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/.exec(location.hash);
  return { page: page || 'overview', id: decode(id), query: Object.fromEntries(new URLSearchParams(query)) };
}

export function href(page, id = '', query = {}) {
  const filters = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#/${page}${id && `/${encodeURIComponent(id)}`}${filters && `?${filters}`}`;
}

export function go(...route) {
  location.hash = href(...route);
}

function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
