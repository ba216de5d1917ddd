// The form that shows each config's heap and pauses over one run.

/**
 * Of the rows that start within one point of the axis, only the least and the greatest can be seen.
 * @param {Row[]} rows
 * @param {Axis} x
 * @param {(row: Row) => number} sizeOf
 */
function visibleRows(rows, x, sizeOf) {
  return [...groupBy(rows, (row) => Math.floor(x.place(numberIn(row, 'time_ms')))).values()].flatMap((near) => {
    const sizes = near.map(sizeOf);
    const kept = spanOf(sizes).map((size) => sizes.indexOf(size));
    return near.filter((_, i) => kept.includes(i));
  });
}

/**
 * The heap in use from one end of the axis to the other, as pairs of time and size.
 * @param {Row[]} rows
 * @param {Axis} x
 */
function occupancyIn(rows, x) {
  const [from, to] = x.domain;
  const pointOf = (/** @type {Row} */ row) => [numberIn(row, 'time_ms'), numberIn(row, 'used_mb')];
  const crossing = (/** @type {number} */ time) => {
    const next = rows.findIndex((row) => numberIn(row, 'time_ms') >= time);
    if (next < 1) return [];
    const [before, after] = [pointOf(rows[next - 1]), pointOf(rows[next])];
    return [[time, before[1] + (after[1] - before[1]) * (time - before[0]) / (after[0] - before[0])]];
  };
  const within = rows.filter((row) => numberIn(row, 'time_ms') >= from && numberIn(row, 'time_ms') <= to);
  return [
    ...crossing(from), ...visibleRows(within, x, (row) => numberIn(row, 'used_mb')).map(pointOf), ...crossing(to)
  ];
}

/**
 * @param {ReturnType<typeof filledRows>[0]} filled
 * @param {Axis} x
 * @returns {Record<string, Item[]>}
 */
function timelineItems({rows, y, look}, x) {
  const [top, bottom] = [y - 0.42, y + 0.28];
  const byKind = groupBy(rows, (row) => row.what);
  const used = byKind.get('used') ?? [];
  const full = spanOf([numberIn(rows[0], 'heap_mb'), ...numbersIn(used, 'used_mb')])[1] || 1;
  const level = (/** @type {number} */ mb) => bottom + (top - bottom) * mb / full;
  const endOf = (/** @type {Row} */ row) => numberIn(row, has(row, 'end_ms') ? 'end_ms' : 'time_ms');
  /** @type {(kind: string) => Row[]} */
  const within = (kind) =>
      (byKind.get(kind) ?? []).filter((row) => endOf(row) >= x.domain[0] && numberIn(row, 'time_ms') <= x.domain[1]);
  /** @type {(kind: string, y: number, y2: number) => Item[]} */
  const spans = (kind, y, y2) => within(kind).map((row) => ({x: numberIn(row, 'time_ms'), x2: endOf(row), y, y2, row}));
  // One outline for all of a run's intervals makes a far smaller file than a rectangle for each.
  /** @type {(kind: string, y: number, y2: number) => Item[]} */
  const outline = (kind, y, y2) => visibleRows(within(kind), x, (row) => endOf(row) - numberIn(row, 'time_ms'))
                                       .flatMap((row) => [numberIn(row, 'time_ms'), endOf(row), NaN])
                                       .map((time) => ({x: time || 0, y, y2, defined: !Number.isNaN(time), line: top}));
  return {
    frame: [{x: x.domain[0], x2: x.domain[1], y: top, y2: bottom}],
    limit: used.length > 0 ? [{x: x.domain[1], y: top, text: `${shortNumber(full)} MB`}] : [],
    used: occupancyIn(used, x).map(([time, mb]) => ({x: time, y: level(mb), stroke: look.colour, line: top})),
    concurrent: outline('concurrent', top, bottom).map((item) => ({...item, fill: look.colour})),
    pauses: outline('pause', bottom + 0.03, bottom + 0.16),
    spots: [
      ...within('used').map((row) => ({x: numberIn(row, 'time_ms'), y: level(numberIn(row, 'used_mb')), row})),
      ...spans('pause', bottom + 0.03, bottom + 0.16),
      ...spans('concurrent', top, top),
    ]
  };
}

/** @type {Form} */
const TIMELINE = {
  rowHeight: 46,
  minWidth: 420,
  gutter: 52,
  mostPanels: 4,
  zooms: true,
  keys: (_, rows) => [{what: 'used', label: 'heap in use', colour: MUTED, marker: 'stroke', hasLine: true},
                      {what: 'pause', label: 'pauses', colour: INK, marker: 'square'},
                      {what: 'concurrent', label: 'tinted: concurrent phases', colour: '#cccccc', marker: 'square'},
].filter(({what}) => rows.some((row) => row.what === what)),
  plot(chart, panel) {
    const end = spanOf([...numbersIn(panel.rows, 'time_ms'), ...numbersIn(panel.rows, 'end_ms')])[1];
    return {
      x: {title: chart.label, values: panel.zoom.map((share) => share * end), isTight: true, floor: 0},
      layers(x) {
        const runs = filledRows(chart, panel).map((filled) => timelineItems(filled, x));
        const all = (/** @type {string} */ part) => runs.flatMap((run) => run[part]);
        return [
          {type: 'rect', items: all('frame'), style: {fill: INK, fillOpacity: 0.04}},
          {type: 'area', items: all('concurrent'), style: {fillOpacity: 0.25}},
          {type: 'line', items: all('used'), style: {strokeWidth: 1, strokeJoin: 'round'}},
          {type: 'area', items: all('pauses'), style: {fill: INK, stroke: INK, strokeWidth: 0.3}},
          {type: 'text', items: all('limit'), style: {dx: 4, baseline: 'top', fontSize: SMALL, fill: MUTED}},
          {type: 'spot', items: all('spots')},
        ];
      }
    };
  }
};
