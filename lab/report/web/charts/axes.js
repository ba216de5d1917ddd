// Chooses an axis's ends and ticks, so that the data fills it and no labels collide.

/**
 * A value's axis is logarithmic if the chart says so, or if a linear one would squeeze most values into a line.
 * @param {Chart} chart
 * @param {Row[]} rows
 * @returns {Extent}
 */
function valueExtent(chart, rows) {
  const values = numbersIn(rows, chart.value);
  const [least, greatest] = spanOf(values);
  const isShare = chart.value.endsWith('_percent') && chart.reference === undefined;
  return {
    title: chart.label,
    values: [...values, ...rows.flatMap((row) => intervalIn(row, chart.value)), chart.reference ?? NaN],
    isLog: chart.isLog || (!chart.value.endsWith('_percent') && least > 0 && greatest > 20 * least),
    floor: chart.value.startsWith('change') ? -100 : 0,
    ceiling: isShare ? 100 : undefined
  };
}

/**
 * @param {Extent} extent
 * @returns {number[]}
 */
function domainOf({values, isLog, isTight, floor = -Infinity, ceiling = Infinity}) {
  const [there, back] = isLog ? [Math.log, Math.exp] : [Number, Number];
  const usable = values.map((value) => there(Math.min(Math.max(value, floor), ceiling))).filter(Number.isFinite);
  const [low, high] = usable.length > 0 ? spanOf(usable) : [0, 1];
  const margin = low === high ? (isLog ? 0.5 : Math.abs(low) / 20 || 1) : isTight ? 0 : (high - low) * 0.06;
  return [Math.max(back(low - margin), floor), Math.min(back(high + margin), ceiling)];
}

/**
 * Sets of round values, from many to few.
 * @param {any} scale
 * @param {boolean} isLog
 * @returns {number[][]}
 */
function roundValues(scale, isLog) {
  const [low, high] = scale.domain();
  const even = [8, 5, 4, 3, 2].map((count) => vega.scale.scale('linear')().domain([low, high]).ticks(count));
  if (!isLog || high < 2.5 * low) return even;
  const [first, last] = [low, high].map((end) => Math.floor(Math.log10(end)));
  const decades = Array.from({length: last - first + 1}, (_, i) => first + i);
  const sets = [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]].map(
      (steps) => decades.flatMap((decade) => steps.map((step) => Number(`${step}e${decade}`)))
                     .filter((value) => value >= low && value <= high));
  return sets.filter((set, i) => i === 0 || set.length > 1);
}

/**
 * @param {Extent} extent
 * @param {number} length
 * @param {boolean} isUpright
 * @param {number} overhang How far a label may stand out beyond either end of a level axis.
 * @returns {Axis}
 */
function axisOf(extent, length, isUpright, overhang = 0) {
  const type = extent.isLog ? 'log' : 'linear';
  const [domain, range] = [domainOf(extent), isUpright ? [length, 0] : [0, length]];
  const place = vega.scale.scale(type)().domain(domain).range(range).clamp(true);
  const half = (/** @type {string} */ label) => isUpright ? LINE / 2 + 4 : textWidth(label, SMALL) / 2;

  /** @type {(ticks: [number, string][]) => [number, string][]} */
  const inside = (ticks) => ticks.filter(([value, label]) => {
    const room = Math.min(place(value), length - place(value)) + overhang;
    return value >= domain[0] && value <= domain[1] && (isUpright || half(label) <= room);
  });
  /** @type {(ticks: [number, string][]) => boolean} */
  const areApart = (ticks) => ticks.slice(1).every(
      ([value, label], i) => Math.abs(place(value) - place(ticks[i][0])) >= half(label) + half(ticks[i][1]) + 7);

  const round = () => roundValues(place, type === 'log').map((set) => new Map(set.map((v) => [v, plainNumber(v)])));
  const sets = (extent.ticks ?? round()).map((set) => inside([...set]));
  const sparsest = sets.filter((set) => set.length > 1).pop() ?? sets[0];
  const thinned = sparsest.map((_, step) => sparsest.filter((_, i) => i % (step + 2) === 0));
  const ticks = [...sets.filter((set) => set.length > 1), ...thinned].find(areApart) ?? [];
  const remark = type === 'log' && domain[1] > 2.5 * domain[0] ? ', log scale' : '';
  return {title: extent.title, remark, type, domain, range, length, ticks: new Map(ticks), place};
}

/**
 * Row i reaches from i down to i + 1.
 * @param {number[]} heights
 * @returns {Axis}
 */
function rowAxis(heights) {
  let length = 0;
  const range = [0, ...heights.map((height) => length += height)];
  const domain = [...range.keys()];
  const place = vega.scale.scale('linear')().domain(domain).range(range);
  return {title: '', remark: '', type: 'linear', domain, range, length, ticks: new Map(), place};
}
