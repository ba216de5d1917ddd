// Reads a figure's rows, and sorts them into panels. Nothing is measured or averaged here.

/** A fault in a figure's data, which a user may have edited. */
class DataError extends Error {}

/**
 * NaN if the field is empty.
 * @param {Row} row
 * @param {string} column
 */
function numberIn(row, column) {
  if (!row[column]?.trim()) return NaN;
  const value = Number(row[column]);
  if (Number.isFinite(value)) return value;
  throw new DataError(`${column} of ${row.config} is "${row[column]}", and not a number like 12.5`);
}

/** @type {(row: Row, column: string) => boolean} */
const has = (row, column) => !Number.isNaN(numberIn(row, column));

/** @type {(rows: Row[], column: string) => number[]} */
const numbersIn = (rows, column) => rows.map((row) => numberIn(row, column));

/**
 * Its two ends, or nothing.
 * @param {Row} row
 * @param {string} column
 */
function intervalIn(row, column) {
  const [value, margin] = [numberIn(row, column), numberIn(row, `${column}_ci95`)];
  const ends = margin >= 0 ? [value - margin, value + margin] :
                             [numberIn(row, `${column}_low`), numberIn(row, `${column}_high`)];
  return ends[0] < ends[1] ? ends : [];
}

/**
 * In the order in which the keys first occur.
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** @type {(rows: Row[], column: string) => string[]} */
const distinct = (rows, column) => [...new Set(rows.map((row) => row[column]))];

/** @type {(values: number[]) => number[]} The least and the greatest. */
const spanOf = (values) => vega.util.extent(values);

/**
 * @param {Chart} chart
 * @param {Row} row
 * @param {number} index Chooses the colour if the row names none.
 * @returns {Look}
 */
function lookOf(chart, row, index) {
  const prefix = chart.seriesBy ? 'series_' : '';
  return {
    colour: row[`${prefix}colour`] || vega.scale.scheme('category20')[2 * index % 19],
    marker: row[`${prefix}marker`] || 'circle',
    isDashed: row.collector === 'hotspot'
  };
}

/**
 * A panel with nothing to draw takes no room: a footnote says why it is missing.
 * @param {Panel[]} empty
 * @param {number} surplus
 */
function footnoteOf(empty, surplus) {
  const reasons = [...groupBy(empty, (panel) => distinct(panel.rows, 'note').filter(Boolean).sort().join(', '))];
  const sentences = reasons.map(([reason, panels]) => {
    const places = panels.length > 3 ? `${panels.length} panels` : panels.map((panel) => panel.title).join('; ');
    return `Nothing to draw for ${places}${reason ? ` (${reason})` : ''}.`;
  });
  if (surplus > 0) sentences.push(`There is no room for ${surplus} more of the panels. Choose a workload or a heap.`);
  return sentences.join(' ');
}

/**
 * @param {Chart} definition
 * @param {Row[]} rows
 * @param {number[]} zoom
 * @returns {Figure}
 */
function figureOf(definition, rows, zoom = [0, 1]) {
  const chart = {...definition, ...(rows.length > 0 ? definition.adapt?.(rows) : {})};
  const nameOf = (/** @type {Row} */ row) => row[chart.seriesBy ?? 'config'];
  const hasValue = (/** @type {Row} */ row) => has(row, chart.value);
  const everyone = [...groupBy(rows, nameOf)].map(([name, own], i) => ({name, look: lookOf(chart, own[0], i), own}));
  const peers = chart.axisOf && groupBy(rows, chart.axisOf);

  const all = [...groupBy(rows, chart.panelOf ?? ((row) => row.panel))].map(([title, own]) => {
    const byName = groupBy(own, nameOf);
    const series = everyone.filter(({name}) => byName.has(name) || (chart.form.rowHeight && !chart.hasOwnRows))
                       .map(({name, look}) => ({name, look, rows: byName.get(name) ?? []}));
    return {title, series, rows: own, peers: peers?.get(chart.axisOf?.(own[0]) ?? '') ?? own, zoom};
  });
  const filled = all.filter((panel) => panel.rows.some(hasValue));
  // Panels that list the same configs stand together, to share their names.
  const namesOf = (/** @type {Panel} */ panel) => chart.hasOwnRows ? rowNames(panel) : '';
  const panels = [...groupBy(filled.slice(0, chart.form.mostPanels ?? 18), namesOf).values()].flat();

  const legend = chart.form.rowHeight ? [] : everyone.filter(({own}) => own.some(hasValue));
  return {
    chart,
    panels,
    keys: [
      ...legend.map(({name, look}) => ({label: name, hasLine: !chart.form.namesPoints, ...look})),
      ...chart.form.keys?.(chart, rows) ?? []
    ],
    footnote: footnoteOf(all.filter((panel) => !filled.includes(panel)), filled.length - panels.length)
  };
}

/** @param {Panel} panel */
const rowNames = (panel) => JSON.stringify(panel.series.map((series) => series.name));

/**
 * What is missing from a panel, or failed in part. A chart of rows says in a row itself why that is empty.
 * @param {Chart} chart
 * @param {Panel} panel
 * @param {number} width
 * @returns {string[]} Lines.
 */
function notesOf(chart, panel, width) {
  const MOST_LINES = 3;
  const isUnplaced = (/** @type {Row} */ row) => chart.x && !(has(row, chart.value) && has(row, chart.x));
  const noteOf = (/** @type {Row} */ row) => row.note || (isUnplaced(row) ? 'no value' : '');
  const noted = panel.rows.filter((row) => noteOf(row) && (!chart.form.rowHeight || has(row, chart.value)));
  const hasHeaps = distinct(panel.rows, 'heap').length > 1;
  /** @type {(isBrief: boolean) => string[]} */
  const lines = (isBrief) => [...groupBy(noted, noteOf)].flatMap(([note, rows]) => {
    const configs = distinct(rows, 'config');
    const areAll = configs.length === distinct(panel.rows, 'config').length;
    const count = areAll ? 'all configs' : `${configs.length} configs`;
    const who = configs.length > 1 && (areAll || isBrief) ? count : configs.join(', ');
    return wrap(`${note}: ${who}${hasHeaps ? ` in ${distinct(rows, 'heap').join(', ')}` : ''}`, width, SMALL);
  });
  const whole = lines(false);
  return whole.length <= MOST_LINES ? whole : lines(true);
}
