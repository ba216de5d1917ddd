// The form that has a point for each config, with its name beside it.

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/**
 * The places to try for a name, nearest first.
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {number[]} gaps
 * @returns {Box[]}
 */
function placesNear(x, y, width, gaps) {
  const sides = [[1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [1, 1], [-1, -1], [-1, 1]];
  return gaps.flatMap((gap) => sides.map(([dx, dy]) => {
    const reach = dx && dy ? gap * 0.8 : gap;
    const [left, top] = [x + dx * reach + (dx - 1) * width / 2, y + dy * reach + (dy - 1) * LINE / 2];
    return {left, top, right: left + width, bottom: top + LINE};
  }));
}

/**
 * A name that is not next to its point has a line to it. If even so some find no room, only those next to theirs stay.
 * @param {Item[]} points
 * @param {Axis} x
 * @param {Axis} y
 * @param {number[]} gaps
 * @returns {Layer[]}
 */
function pointNames(points, x, y, gaps = [7, 18, 32, 48]) {
  const centres = points.map((point) => [x.place(point.x), y.place(point.y)]);
  const taken = centres.map(([cx, cy]) => ({left: cx - 5, right: cx + 5, top: cy - 5, bottom: cy + 5}));
  const isFree = (/** @type {Box} */ box) => box.left >= 2 && box.right <= x.length && box.top >= 0 &&
      box.bottom <= y.length && !taken.some((other) => overlap(box, other));
  /** @type {Item[][]} */
  const [names, leaders] = [[], []];
  for (const [i, point] of points.entries()) {
    const [cx, cy] = centres[i];
    const text = printable(point.row.config) + (point.x === 0 && x.type === 'log' ? ' (0)' : '');
    const box = placesNear(cx, cy, textWidth(text), gaps).find(isFree);
    if (!box && gaps.length > 1) return pointNames(points, x, y, gaps.slice(0, 1));
    if (!box) continue;
    taken.push(box);
    names.push({x: point.x, y: point.y, dx: box.left - cx, dy: box.top + LINE / 2 - cy, text});
    const [dx, dy] =
        [Math.max(box.left, Math.min(cx, box.right)) - cx, Math.max(box.top, Math.min(cy, box.bottom)) - cy];
    if (Math.hypot(dx, dy) > 10) leaders.push({x: point.x, y: point.y, path: `M0,0L${dx},${dy}`, stroke: point.stroke});
  }
  return [
    {type: 'path', items: leaders, style: {strokeWidth: 0.8}},
    {type: 'text', items: names, style: {baseline: 'middle'}, isComplete: names.length === points.length},
  ];
}

/** @type {Form} */
const POINTS = {
  minWidth: 400,
  namesPoints: true,
  plot(chart, panel) {
    const across = {...chart, value: chart.x ?? '', label: chart.xLabel ?? ''};
    const points = panel.series.flatMap(
        ({rows, look}) =>
            rows.filter((row) => has(row, chart.value) && has(row, across.value)).map((row) => ({
                                                                                        x: numberIn(row, across.value),
                                                                                        y: numberIn(row, chart.value),
                                                                                        row,
                                                                                        ...markStyle(row, look)
                                                                                      })));
    const [least, greatest] = spanOf(points.map((point) => point.x).filter((value) => value > 0));
    const isLog = greatest > 8 * least;
    // A log scale has no zero, so a config that never paused stands apart at its left end.
    const apart = isLog && points.some((point) => point.x === 0) ? [least / 3] : [];
    const extent = valueExtent(across, panel.rows);
    return {
      x: {...extent, values: [...extent.values, ...apart], isLog},
      y: valueExtent(chart, panel.rows),
      layers: (x, y) => [...pointNames(points, x, y), {type: 'symbol', items: points, style: {size: 80}}]
    };
  }
};
