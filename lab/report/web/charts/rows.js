// The forms that give each config a row.

const BAR = 11;

/**
 * The series that have something to draw, each with the middle of its row.
 * @param {Chart} chart
 * @param {Panel} panel
 */
function filledRows(chart, panel) {
  return panel.series.map(({look, rows}, i) => ({look, y: i + 0.5, rows: rows.filter((row) => has(row, chart.value))}))
      .filter(({rows}) => rows.length > 0)
      .map((each) => ({...each, row: each.rows[0]}));
}

/**
 * Says why each empty row is so.
 * @param {Chart} chart
 * @param {Panel} panel
 * @param {Axis} x
 * @returns {Layer}
 */
function emptyRows(chart, panel, x) {
  const items = panel.series.flatMap(({rows}, i) => {
    if (rows.some((row) => has(row, chart.value))) return [];
    const note = rows.length > 0 ? rows[0].note ?? '' : 'not run';
    return [{x: x.domain[0], y: i + 0.5, text: shorten(note, x.length + (chart.form.gutter ?? 0)), row: rows[0]}];
  });
  return {type: 'text', items, style: {dx: 3, baseline: 'middle', fontSize: SMALL, fontStyle: 'italic', fill: MUTED}};
}

/**
 * @param {ReturnType<typeof filledRows>} filled
 * @param {string} column
 * @returns {Layer}
 */
function rowIntervals(filled, column) {
  const items = filled.map(({row, y}) => ({ends: intervalIn(row, column), y})).filter(({ends}) => ends.length > 0);
  return {
    type: 'rule',
    items: items.map(({ends, y}) => ({x: ends[0], x2: ends[1], y})),
    style: {stroke: INK, strokeWidth: 1.2},
    isInterval: true
  };
}

/**
 * The values, in a column to the right of the panel.
 * @param {Chart} chart
 * @param {ReturnType<typeof filledRows>} filled
 * @param {Axis} x
 * @returns {Layer}
 */
function rowValues(chart, filled, x) {
  const items = filled.map(({row, y}) => ({x: x.domain[1], y, text: shortNumber(numberIn(row, chart.value))}));
  return {type: 'text', items, style: {dx: chart.form.gutter, align: 'right', baseline: 'middle', fontSize: SMALL}};
}

/**
 * @param {Chart} chart
 * @param {Row[]} rows
 * @param {number[]} more Other values to span.
 * @returns {Extent}
 */
function extentFromZero(chart, rows, more = []) {
  const extent = valueExtent(chart, rows);
  return {...extent, values: [0, ...extent.values, ...more], isLog: false};
}

/** @type {(row: Row, look: Look) => Item} A difference that is not shown has a hollow mark. */
const markStyle = (row, {colour, marker}) =>
    ({shape: marker, stroke: colour, fill: row.shown?.toLowerCase() === 'false' ? 'white' : colour});

/** @type {(chart: Chart, rows: Row[]) => Key[]} */
const shownKeys = (_, rows) => rows.some((row) => row.shown?.toLowerCase() === 'false') ?
    [{label: 'hollow: no difference shown', colour: MUTED, marker: 'circle', isHollow: true}] :
    [];

/** @type {Form} Lengths from zero. */
const BARS = {
  rowHeight: 17,
  minWidth: 200,
  gutter: 42,
  plot(chart, panel) {
    const filled = filledRows(chart, panel);
    const bars =
        filled.map(({row, y, look}) => ({x: 0, x2: numberIn(row, chart.value), yc: y, fill: look.colour, row}));
    return {
      x: extentFromZero(chart, panel.peers),
      layers: (x) =>
          [{type: 'rect', items: bars, style: {height: BAR, fillOpacity: 0.8}},
           rowIntervals(filled, chart.value),
           rowValues(chart, filled, x),
    ]
    };
  }
};

/** @type {Form} Places on an axis that need not start at zero. */
const DOTS = {
  ...BARS,
  keys: shownKeys,
  plot(chart, panel) {
    const filled = filledRows(chart, panel);
    const dots = filled.map(({row, y, look}) => ({x: numberIn(row, chart.value), y, row, ...markStyle(row, look)}));
    const reference = chart.reference === undefined ? [] : [{x: chart.reference, y: 0, y2: panel.series.length}];
    return {
      x: valueExtent(chart, panel.peers),
      layers: (x) =>
          [{type: 'rule', items: reference, style: {stroke: MUTED}},
           rowIntervals(filled, chart.value),
           {type: 'symbol', items: dots, style: {size: 56, strokeWidth: 1.4}},
           rowValues(chart, filled, x),
    ]
    };
  }
};

/** @type {Form} */
const BOXES = {
  rowHeight: 17,
  minWidth: 200,
  keys: () =>
      [{label: 'box: quartiles; line: least to greatest', colour: '#aaaaaa', marker: 'square'},
       {label: 'median', colour: INK, marker: 'circle', isHollow: true},
       {label: '99th percentile', colour: INK, marker: 'diamond'},
],
  plot(chart, panel) {
    const filled = filledRows(chart, panel);
    /** @type {(from: string, to: string, channel: string) => Item[]} */
    const spans = (from, to, channel) => filled.map(
        ({row, y, look}) => ({x: numberIn(row, from), x2: numberIn(row, to), yc: y, [channel]: look.colour, row}));
    /** @type {(column: string) => Item[]} */
    const points = (column) =>
        filled.filter(({row}) => has(row, column)).map(({row, y}) => ({x: numberIn(row, column), y}));
    const values = ['min_ms', 'p25_ms', 'max_ms'].flatMap((column) => numbersIn(panel.peers, column));
    return {
      x: {title: chart.label, values, isLog: true},
      layers: () =>
          [{type: 'rect', items: spans('min_ms', 'max_ms', 'fill'), style: {height: 1.5}},
           {type: 'rect', items: spans('p25_ms', 'p75_ms', 'fill'), style: {height: BAR}},
           {type: 'symbol', items: points('p99_ms'), style: {shape: 'diamond', fill: INK, size: 40}},
           {type: 'symbol', items: points('p50_ms'), style: {fill: 'white', stroke: INK, strokeWidth: 1, size: 26}},
    ]
    };
  }
};

const PART_COLOURS = ['#0072B2', '#E69F00', '#009E73', '#CC79A7', '#56B4E9', '#D55E00'];

/** @type {Form} A bar for each config, of the rows that are its parts. */
const PARTS = {
  ...BARS,
  gutter: 0,
  keys: (_, rows) => distinct(rows, 'part').map((label, i) => ({label, colour: PART_COLOURS[i % 6], marker: 'square'})),
  plot(chart, panel) {
    const parts = distinct(panel.rows, 'part');
    const items = filledRows(chart, panel).flatMap(({rows, y}) => {
      let end = 0;
      return rows.map((row) => ({
                        x: end,
                        x2: end += numberIn(row, chart.value),
                        yc: y,
                        fill: PART_COLOURS[parts.indexOf(row.part) % 6],
                        row
                      }));
    });
    return {
      x: extentFromZero(chart, [], items.map((item) => item.x2)),
      layers: () => [{type: 'rect', items: items.filter((item) => item.x2 > item.x), style: {height: BAR}}]
    };
  }
};

/** @type {Form} */
const MEMORY = {
  ...BARS,
  keys: () =>
      [{label: 'peak memory', colour: INK, marker: 'circle', isHollow: true},
       {label: 'bar: the heap’s limit', colour: '#aaaaaa', marker: 'square'},
       {label: 'metadata', colour: INK, marker: 'square'},
],
  plot(chart, panel) {
    const filled = filledRows(chart, panel);
    const heaps = filled.filter(({row}) => row.collector !== 'jemalloc' && has(row, 'heap_mb'))
                      .map(({row, y, look}) => ({x: 0, x2: numberIn(row, 'heap_mb'), yc: y, fill: look.colour, row}));
    const tables = heaps.map(({x2, yc, row}) => ({x: x2, x2: x2 + (numberIn(row, 'metadata_mb') || 0), yc}));
    const peaks = filled.map(({row, y}) => ({x: numberIn(row, chart.value), y, row}));
    return {
      x: extentFromZero(chart, panel.peers, tables.map((item) => item.x2)),
      layers: (x) =>
          [{type: 'rect', items: heaps, style: {height: BAR, fillOpacity: 0.8}},
           {type: 'rect', items: tables, style: {height: BAR, fill: INK}},
           rowIntervals(filled, chart.value),
           {type: 'symbol', items: peaks, style: {fill: 'white', stroke: INK, strokeWidth: 1.2}},
           rowValues(chart, filled, x),
    ]
    };
  }
};

/** @type {Form} Each collector has phases of its own, so they are named where they are drawn. */
const PHASES = {
  rowHeight: 3 * LINE + 8,
  minWidth: 250,
  plot(chart, panel) {
    const share = (/** @type {Row} */ row) => numberIn(row, chart.value);
    const longest = filledRows(chart, panel)
                        .flatMap(
                            ({rows, y, look}) =>
                                rows.sort((a, b) => share(b) - share(a))
                                    .filter((row, i) => i < 3 && share(row) >= 0.5)
                                    .map((row, i, all) => ({row, look, y: y + (i - (all.length - 1) / 2) * 0.28})));
    const bars = longest.map(({row, y, look}) => ({x: 0, x2: share(row), yc: y, fill: look.colour, row}));
    /** @type {(row: Row) => string} */
    const nameOf = (row) => `${share(row).toFixed(0)}% ${row.phase?.replace(/Phase \d: /, '')}`;
    return {
      x: {title: chart.label, values: [0, 100], isTight: true},
      layers: (x) =>
          [{type: 'rect', items: bars, style: {height: LINE - 1, fillOpacity: 0.3}},
           {
             type: 'text',
             items: longest.map(({row, y}) => ({x: 0, y, text: shorten(nameOf(row), x.length)})),
             style: {dx: 3, baseline: 'middle', fontSize: SMALL}
           },
    ]
    };
  }
};
