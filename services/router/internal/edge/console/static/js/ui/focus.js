const FOCUSABLE = 'a[href], button, input, select, textarea, summary, [tabindex]';

const identity = (element) => element.getAttribute('name') ?? element.getAttribute('aria-label') ??
  (element.matches('.segments a') ? element.textContent : element.getAttribute('href') ?? element.textContent);

/** Runs a change that rebuilds a region, and puts the focus back on the same control. */
export function keepingFocus(region, change) {
  const focused = document.activeElement;
  const inside = focused !== region && region.contains(focused);
  change();
  if (!inside) return;
  const same = focused.isConnected ? focused : [...region.querySelectorAll(FOCUSABLE)].find((other) => identity(other) === identity(focused));
  same?.focus({ preventScroll: true });
}
