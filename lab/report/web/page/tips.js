// Shows exact values under the pointer or a finger.

const UNITS = new Map([['ms', ' ms'], ['mb', ' MB'], ['kb', ' KB'], ['percent', '%']]);

/** The tables' names for the columns whose own would not do. */
const COLUMN_NAMES = new Map([
  ['wall_ms', 'wall time'], ['cpu_ms', 'CPU time'], ['pause_max_ms', 'longest pause'],
  ['pause_total_ms', 'total pause'], ['latency_p99_ms', 'p99 latency'], ['pause_p99_ms', 'p99 pause'],
  ['peak_resident_mb', 'peak memory'], ['collector_cpu_ms', 'collector CPU time'], ['iteration_ms', 'time'],
  ['shown', 'difference shown']
]);

/**
 * @param {Row} row
 * @returns {string[]}
 */
function linesOf(row) {
  const isValue = (/** @type {string} */ column) => row[column] !== '' && !(column in report.places[0].row) &&
      !/^(series|sweep_|load_)|_(ci95|low|high)$/.test(column);
  return [
    row.panel, ...Object.keys(row).filter(isValue).map((column) => {
      const words = column.split('_');
      const unit = UNITS.get(words[words.length - 1]) ?? '';
      const name = COLUMN_NAMES.get(column) ?? words.slice(0, unit ? -1 : undefined).join(' ');
      const [margin, low, high] = ['ci95', 'low', 'high'].map((part) => row[`${column}_${part}`]);
      return `${name}: ${row[column]}${margin ? ` ± ${margin}` : ''}${unit}${low ? ` (${low} to ${high})` : ''}`;
    })
  ];
}

/**
 * @param {string} title
 * @param {string[]} lines
 * @param {number} x Where the pointer is in the window.
 * @param {number} y
 */
function showTip(title, lines, x, y) {
  const tip = one('#tip');
  tip.replaceChildren(make('b', {}, title), ...lines.map((line) => make('div', {}, line)));
  tip.hidden = false;
  const [width, height] = [tip.offsetWidth, tip.offsetHeight];
  // Above the pointer, where no finger covers it.
  tip.style.left = `${Math.max(4, Math.min(x + 12, document.documentElement.clientWidth - width - 4))}px`;
  tip.style.top = `${y - height > 18 ? y - height - 14 : y + 22}px`;
}

/**
 * The mark that is nearest to the pointer, if any is near.
 * @param {SVGSVGElement} svg
 * @param {PointerEvent} event
 */
function spotAt(svg, event) {
  const {x, y} = pointIn(svg, event);
  let [nearest, least] = [/** @type {Spot | null} */ (null), event.pointerType === 'touch' ? 40 : 28];
  for (const spot of drawings.get(svg)?.spots ?? []) {
    const distance = Math.hypot(Math.max(spot.left - x, 0, x - spot.right), Math.max(spot.top - y, 0, y - spot.bottom));
    if (distance < least) [nearest, least] = [spot, distance];
  }
  return nearest;
}

/** @param {PointerEvent} event */
function point(event) {
  const target = /** @type {Element} */ (event.target);
  const svg = target.closest('svg');
  const row = svg && spotAt(svg, event)?.row;
  const cell = /** @type {HTMLElement | null} */ (target.closest('[data-detail]'));
  one('#tip').hidden = true;
  if (row) showTip(row.config, linesOf(row), event.clientX, event.clientY);
  if (cell?.dataset.detail) showTip(cell.textContent ?? '', [cell.dataset.detail], event.clientX, event.clientY);
}

function listenToPointer() {
  document.addEventListener('pointermove', point);
  document.addEventListener('pointerdown', point);
  for (const type of ['scroll', 'keydown']) document.addEventListener(type, () => one('#tip').hidden = true, true);
}
