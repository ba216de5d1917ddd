// Paper cannot be scrolled or unfolded, so before printing the page is laid out for it, and afterwards as it was.

/**
 * Copies a table that is too wide into several that fit, each with the rows' names.
 * @param {HTMLElement} frame
 */
function splitTable(frame) {
  const table = /** @type {HTMLTableElement} */ (one('table', frame));
  const [names, ...widths] = [...table.rows[0].cells].map((cell) => cell.getBoundingClientRect().width);
  /** @type {number[][]} */
  const parts = [];
  let used = Infinity;
  for (const [i, width] of widths.entries()) {
    // A ratio stays with the value before it.
    const isRatio = (/** @type {number} */ column) => table.rows[0].cells[column + 1]?.dataset.ratios !== undefined;
    if (!isRatio(i) && used + width + (isRatio(i + 1) ? widths[i + 1] : 0) > frame.clientWidth) {
      parts.push([0]);
      used = names;
    }
    parts[parts.length - 1].push(i + 1);
    used += width;
  }
  return parts.map((columns) => {
    const copy = /** @type {HTMLTableElement} */ (table.cloneNode(true));
    for (const row of copy.rows) row.replaceChildren(...columns.map((column) => row.cells[column]));
    return make('div', {className: 'part'}, copy);
  });
}

/** @param {boolean} isPrinting */
function setPrinting(isPrinting) {
  if (chosen.isPrinting === isPrinting) return;
  chosen.isPrinting = isPrinting;
  document.documentElement.classList.toggle('printing', isPrinting);
  for (const part of all('.part')) part.remove();
  for (const frame of all('.split')) frame.classList.remove('split');
  for (const fold of all(isPrinting ? 'main details:not([open])' : 'details.unfolded')) {
    fold.toggleAttribute('open', isPrinting);
    fold.classList.toggle('unfolded', isPrinting);
  }
  updateTables();
  const tooWide = isPrinting ? all('.scrolls').filter((frame) => frame.scrollWidth > frame.clientWidth) : [];
  for (const [i, parts] of tooWide.map(splitTable).entries()) {
    tooWide[i].after(...parts);
    tooWide[i].classList.add('split');
  }
  drawFigures();
}

function listenToPrinting() {
  addEventListener('beforeprint', () => setPrinting(true));
  addEventListener('afterprint', () => setPrinting(false));
  matchMedia('print').addEventListener('change', ({matches}) => setPrinting(matches));
}
