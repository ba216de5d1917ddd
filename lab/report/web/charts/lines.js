// The forms that draw a line for each config.

const DASHES = [5, 3];

/**
 * Where rows lie along a line.
 * @typedef {object} Path
 * @property {Extent} extent
 * @property {(row: Row) => number} place NaN for a row that is left out.
 * @property {(rows: Row[], index: number, series: number) => boolean} [isMarked] Without it, every point is.
 * @property {(row: Row) => number} [size] Of a mark.
 * @property {(row: Row) => number} [order] Without it, points are joined from left to right.
 */

/**
 * A line breaks where a point is missing.
 * @param {Chart} chart
 * @param {Series[]} series
 * @param {Path} path
 * @returns {Layer[]}
 */
function lineLayers(chart, series, {place, isMarked = () => true, size = () => 36, order = place}) {
  const points = series.flatMap(({look, rows}, line) => {
    const placed = rows.filter((row) => !Number.isNaN(place(row))).sort((a, b) => order(a) - order(b));
    return placed.map(
        (row, i) => ({row, look, line, x: place(row), y: numberIn(row, chart.value), mark: isMarked(placed, i, line)}));
  });
  const drawn = points.filter(({y}) => !Number.isNaN(y));
  const marked = drawn.filter(({mark}) => mark);
  const lines = points.map(({x, y, look, line}) => ({
                             x,
                             y: y || 0,
                             line,
                             defined: !Number.isNaN(y),
                             stroke: look.colour,
                             strokeDash: look.isDashed ? DASHES : null
                           }));
  const intervals = marked.map(({x, row, look}) => ({x, ends: intervalIn(row, chart.value), stroke: look.colour}))
                        .filter(({ends}) => ends.length > 0)
                        .map(({x, ends, stroke}) => ({x, y: ends[0], y2: ends[1], stroke}));
  const marks = marked.map(({x, y, row, look}) => ({x, y, size: size(row), ...markStyle(row, look)}));
  return [
    {type: 'line', items: lines, style: {strokeWidth: 1.5, strokeJoin: 'round'}},
    {type: 'rule', items: intervals, style: {strokeWidth: 1}, isInterval: true},
    {type: 'symbol', items: marks, style: {strokeWidth: 1.1}},
    {type: 'spot', items: drawn.map(({x, y, row}) => ({x, y, row}))},
  ];
}

/**
 * @param {(chart: Chart, panel: Panel) => Path} pathOf
 * @returns {Form}
 */
function linesAlong(pathOf) {
  return {
    minWidth: 260,
    keys: shownKeys,
    plot(chart, panel) {
      const path = pathOf(chart, panel);
      /** @type {(x: Axis) => Item[]} */
      const reference = (x) =>
          chart.reference === undefined ? [] : [{x: x.domain[0], x2: x.domain[1], y: chart.reference}];
      return {
        x: path.extent,
        y: valueExtent(chart, panel.peers),
        layers: (x) =>
            [{type: 'rule', items: reference(x), style: {stroke: MUTED}}, ...lineLayers(chart, panel.series, path)]
      };
    }
  };
}

/**
 * Values that an experiment chose, which are the ticks if they are few.
 * @param {Row[]} rows
 * @param {string} column
 * @param {string} title
 * @returns {Path}
 */
function chosenValues(rows, column, title) {
  const values = [...new Set(numbersIn(rows, column))].filter(Number.isFinite).sort((a, b) => a - b);
  const ticks = new Map(values.map((value) => [value, plainNumber(Number(value.toPrecision(4)))]));
  const isLog = values[0] > 0 && values[values.length - 1] > 12 * values[0] && column !== 'iteration';
  const areFew = values.length <= 6 || column === 'iteration';
  return {extent: {title, values, isLog, ticks: areFew ? [ticks] : undefined}, place: (row) => numberIn(row, column)};
}

/**
 * Words, evenly spaced in the order of the rows.
 * @param {Row[]} rows
 * @param {string} column
 * @param {string} title
 * @returns {Path}
 */
function chosenWords(rows, column, title) {
  const words = distinct(rows, column);
  const ticks = [new Map(words.map((word, i) => [i, printable(word)]))];
  return {
    extent: {title, values: [-0.5, words.length - 0.5], isTight: true, ticks},
    place: (row) => words.indexOf(row[column])
  };
}

const LINES = linesAlong((chart, {rows}) => chosenValues(rows, chart.x ?? '', chart.xLabel ?? ''));

const SWEEP_LINES = linesAlong((_, {rows}) => {
  const column = 'value' in rows[0] ? 'value' : 'setting';
  return chosenWords(rows, column, rows[0].option ?? column);
});

const HEAP_LINES = linesAlong((_, {rows}) => {
  const allHave = (/** @type {string} */ column) => rows.every((row) => has(row, column));
  const minimum = rows[0].heap?.endsWith('own') ? 'own minimum' : 'minimum';
  if (allHave('heap_multiple')) return chosenValues(rows, 'heap_multiple', `Heap (× ${minimum})`);
  return allHave('heap_mb') ? chosenValues(rows, 'heap_mb', 'Heap (MB)') : chosenWords(rows, 'heap', 'Heap');
});

/** Each further nine is one step to the right. */
const PERCENTILE_LINES = linesAlong((_, {rows}) => {
  const nines = (/** @type {number} */ percent) => Number(-Math.log10(1 - percent / 100).toFixed(6));
  const place = (/** @type {Row} */ row) => nines(numberIn(row, 'percentile'));
  const ticks = [[0, 50, 90, 99, 99.9, 99.99], [0, 90, 99, 99.9, 99.99], [0, 99, 99.99]].map(
      (percents) => new Map(percents.map((percent) => [nines(percent), String(percent)])));
  return {
    extent: {title: 'Percentile', values: [0, 1, ...rows.map(place)], floor: 0, ticks},
    place,
    isMarked: (own, i) => i === own.length - 1 || ticks[0].has(place(own[i]))
  };
});

/** Many points on a log scale. What comes before any curve leaves zero is left out. */
const CURVES = linesAlong((chart, {rows}) => {
  const x = (/** @type {Row} */ row) => numberIn(row, chart.x ?? '');
  const start = spanOf(rows.filter((row) => numberIn(row, chart.value) > 0).map(x))[0] / 2 || 0;
  const place = (/** @type {Row} */ row) => x(row) >= start ? x(row) : NaN;
  return {
    extent: {title: chart.xLabel ?? '', values: rows.map(place), isLog: true},
    place,
    isMarked: (own, i, series) => own.length < 12 || i % 5 === series % 5
  };
});

/** A line joins one config's heaps, and a larger heap has a larger mark. */
const TRADE_OFF = linesAlong((chart, {rows}) => {
  const heaps = distinct([...rows].sort((a, b) => numberIn(a, 'heap_mb') - numberIn(b, 'heap_mb')), 'heap');
  const place = (/** @type {Row} */ row) => numberIn(row, chart.x ?? '');
  const order = (/** @type {Row} */ row) => heaps.indexOf(row.heap);
  const size = (/** @type {Row} */ row) => 14 + 64 * (order(row) + 0.5) / heaps.length;
  return {extent: {title: chart.xLabel ?? '', values: rows.map(place), isLog: true}, place, order, size};
});
