// Every figure, in the order in which the page shows them. lab/report/figures writes their rows.

/** @param {Row} row */
const workloadOf = (row) => row.workload === '(all)' ? 'Geometric mean' : row.workload;

/**
 * Lines against the heap's size if any workload has several heaps, and else a row for each config.
 * @param {Form} form
 * @param {(row: Row) => string} detail What else sets panels apart.
 * @returns {Pick<Chart, 'form' | 'adapt'>}
 */
function againstHeap(form, detail = () => '') {
  /** @type {(rows: Row[]) => Partial<Chart>} */
  const adapt = (rows) => distinct(rows, 'panel').length > distinct(rows, 'workload').length ?
      {form: HEAP_LINES, panelOf: (row) => workloadOf(row) + detail(row)} :
      {panelOf: (row) => (row.workload === '(all)' ? `Geometric mean of ${row.panel}` : row.panel) + detail(row)};
  return {form, adapt};
}

/** @type {(name: string, unit?: string) => string} */
const axisTitle = (name, unit) => name[0].toUpperCase() + name.slice(1) + (unit ? ` (${unit})` : '');

/**
 * @param {string} name Of a metric, as in the tables.
 * @returns {Chart}
 */
function normalised(name) {
  const {form, adapt} = againstHeap(DOTS);
  return {
    topic: 'Against the baseline',
    title: axisTitle(name),
    caption: `Each config’s ${name} over the baseline’s, in the same heap. Less is better.`,
    form,
    value: 'ratio',
    label: '',
    isLog: true,
    reference: 1,
    axisOf: () => '',
    adapt: (rows) => ({...adapt?.(rows), label: axisTitle(name, `× ${rows[0].baseline}`)})
  };
}

/** @type {(name: string) => Chart} */
const change = (name) => ({
  topic: 'Between folders',
  title: `Change in ${name}`,
  caption: 'Each config against itself in the first folder that has it. Less is better.',
  form: DOTS,
  value: 'change_percent',
  label: `Change in ${name} (%)`,
  reference: 0
});

/** @type {(name: string, value: string) => Chart} */
const sweep = (name, value) => ({
  topic: 'Sweep',
  title: axisTitle(name),
  caption: 'Along a line only the option on the x axis changes.',
  form: SWEEP_LINES,
  value,
  label: axisTitle(name, 'ms'),
  seriesBy: 'series',
  panelOf: (row) => row.sweep_panel ?? row.panel,
  axisOf: (row) => row.sweep_place ?? row.panel
});

/** @type {(topic: string, name: string, outside: string) => Chart} */
const overhead = (topic, name, outside) => ({
  topic,
  title: `Lower-bound overhead in ${name}`,
  caption:
      `${axisTitle(name)} over the least ${name} outside ${outside} of any config in any heap. The true overhead ` +
      'is at least this. Configs with different lower bounds have different panels.',
  ...againstHeap(DOTS, (row) => row.basis ? ` on ${row.basis}` : ''),
  value: 'overhead',
  label: axisTitle(name, '× lower bound'),
  reference: 1,
  hasOwnRows: true
});

/** @type {(topic: string, title: string, name: string, caption: string) => Chart} */
const percentiles = (topic, title, name, caption) => ({
  topic,
  title,
  caption: `${caption} A curve goes as far as its samples allow, and at most to 99.99%.`,
  form: PERCENTILE_LINES,
  value: 'time_ms',
  label: axisTitle(name, 'ms'),
  isLog: true
});

/** @type {(title: string, label: string, windows: string) => Chart} */
const utilisation = (title, label, windows) => ({
  topic: 'Pauses',
  title,
  caption: `The least share of any window of ${windows} that was left to the program. More is better.`,
  form: CURVES,
  value: 'utilisation_percent',
  label,
  x: 'window_ms',
  xLabel: 'Window (ms)'
});

/** @type {(percent: string) => Chart} */
const latencyUnderLoad = (percent) => ({
  topic: 'Latency',
  title: `p${percent} latency against load`,
  caption: `${percent}% of requests were done within this time of when they were due.`,
  form: LINES,
  value: 'latency_ms',
  label: `p${percent} latency (ms)`,
  isLog: true,
  x: 'offered_load',
  xLabel: 'Offered load (requests a second)',
  panelOf: (row) => row.load_panel
});

/**
 * Sets what a user waits for against what it costs. A metric that every config has comes first, so that none is lost.
 * @param {Row[]} rows
 * @returns {Partial<Chart>}
 */
function overviewAxes(rows) {
  const [latency, cpu] = [['latency_p99_ms', 'p99 latency (ms)'], ['cpu_ms', 'CPU time (ms)']];
  const waits = [latency, ['pause_max_ms', 'Longest pause (ms)'], ['peak_resident_mb', 'Peak memory (MB)']];
  const costs = [['wall_ms', 'Wall time (ms)'], ['paused_percent', 'Time paused (%)'], cpu];
  const measured = rows.filter((row) => costs.some(([column]) => has(row, column)));
  /** @type {(choices: string[][]) => string[]} */
  const firstOf = (choices) => {
    const known = choices.filter(([column]) => measured.some((row) => numberIn(row, column) > 0));
    return known.find(([column]) => measured.every((row) => has(row, column))) ?? known[0] ?? ['', ''];
  };
  const [x, xLabel] = firstOf(waits);
  // The rate of requests fixes a server's wall time.
  const [value, label] = firstOf(x === latency[0] ? [cpu, ...costs] : costs);
  return {x, xLabel, value: x ? value : '', label};
}

/** @type {Record<string, Chart>} */
const CHARTS = {
  'overview': {
    topic: 'Overview',
    title: 'The trade-off',
    caption: 'Down and to the left is better.',
    form: POINTS,
    value: '',
    label: '',
    adapt: overviewAxes
  },
  'change-wall': change('wall time'),
  'change-cpu': change('CPU time'),
  'change-pause': change('total pause'),
  'sweep-wall': sweep('wall time', 'wall_ms'),
  'sweep-cpu': sweep('CPU time', 'cpu_ms'),
  'sweep-pause': sweep('total pause', 'pause_total_ms'),
  'sweep-longest-pause': sweep('longest pause', 'pause_max_ms'),
  'sweep-latency': sweep('p99 latency', 'latency_p99_ms'),
  'geometric-means': {
    ...normalised('ratio'),
    title: 'Geometric means',
    caption: 'Each config over the baseline, across the workloads that all of them completed. Less is better.',
    axisOf: undefined,
    adapt: (rows) => ({
      form: distinct(rows, 'heap').length > 1 ? HEAP_LINES : DOTS,
      label: `Geometric mean (× ${rows[0].baseline})`,
      panelOf: (row) => axisTitle(row.metric)
    })
  },
  'normalised-wall': normalised('wall time'),
  'normalised-cpu': normalised('CPU time'),
  'normalised-longest-pause': normalised('longest pause'),
  'normalised-pause': normalised('total pause'),
  'normalised-latency': normalised('p99 latency'),
  'normalised-memory': normalised('peak memory'),
  'wall-time': {
    topic: 'Time',
    title: 'Wall time',
    caption: 'Of the measured phase, or of the whole process if it marks none.',
    ...againstHeap(BARS),
    value: 'wall_ms',
    label: 'Wall time (ms)'
  },
  'throughput': {
    topic: 'Time',
    title: 'Throughput',
    caption: 'The share of wall time outside pauses. Barriers, lazy sweeping and concurrent work do not lower it.',
    ...againstHeap(DOTS),
    value: 'throughput_percent',
    label: 'Throughput (%)'
  },
  'trade-off': {
    topic: 'Time',
    title: 'Throughput against pauses',
    caption: 'Up and to the left is better.',
    form: TRADE_OFF,
    value: 'throughput_percent',
    label: 'Throughput (%)',
    x: 'pause_p99_ms',
    xLabel: 'p99 pause (ms)',
    adapt: (rows) => distinct(rows, 'heap').length === 1 ? {} : {
      panelOf: workloadOf,
      caption: 'Up and to the left is better. A line joins one config’s heaps, and a larger mark is a larger heap.'
    }
  },
  'overhead-wall': overhead('Time', 'wall time', 'pauses'),
  'warm-up': {
    topic: 'Time',
    title: 'Warm-up',
    caption: 'The last iteration is the one that is measured. A line that still falls there had not warmed up.',
    form: LINES,
    value: 'iteration_ms',
    label: 'Iteration’s time (ms)',
    x: 'iteration',
    xLabel: 'Iteration'
  },
  'cpu-time': {
    topic: 'CPU',
    title: 'CPU time',
    caption: 'User and system time of all threads.',
    ...againstHeap(BARS),
    value: 'cpu_ms',
    label: 'CPU time (ms)'
  },
  'collector-parts': {
    topic: 'CPU',
    title: 'Collector time by part',
    caption: 'The parts that each collector’s record tells. Barriers’ inlined fast paths are in none of them.',
    form: PARTS,
    value: 'cpu_ms',
    label: 'Collector CPU time (ms)'
  },
  'collector-cost': {
    topic: 'CPU',
    title: 'Collector time',
    caption: 'The sum of the parts that each collector’s record tells. It leaves out barriers’ inlined fast paths.',
    ...againstHeap(BARS),
    value: 'collector_cpu_ms',
    label: 'Collector CPU time (ms)'
  },
  'overhead-cpu': overhead('CPU', 'CPU time', 'collection'),
  'pauses': {
    topic: 'Pauses',
    title: 'Pause distribution',
    caption: 'Every pause of the runs that did not fail.',
    form: BOXES,
    value: 'p50_ms',
    label: 'Pause (ms)'
  },
  'pause-percentiles':
      percentiles('Pauses', 'Pause percentiles', 'pause', 'Every pause of the runs that did not fail.'),
  'mmu': utilisation('Minimum mutator utilisation', 'MMU (%)', 'this length'),
  'bmu': utilisation('Bounded mutator utilisation', 'BMU (%)', 'this length or longer'),
  'phases': {
    topic: 'Pauses',
    title: 'Pause time by phase',
    caption: 'Up to three of the longest phases of each config. The CSV file has them all.',
    form: PHASES,
    value: 'share_percent',
    label: 'Share of total pause (%)'
  },
  'latency': percentiles(
      'Latency', 'Latency percentiles', 'latency',
      'From when a request was due until its end, so with the queue that a pause leaves behind.'),
  'service-time': percentiles('Latency', 'Service time', 'service time', 'From a request’s start to its end.'),
  'load-p50': latencyUnderLoad('50'),
  'load-p99': latencyUnderLoad('99'),
  'load-p99.9': latencyUnderLoad('99.9'),
  'memory': {
    topic: 'Memory',
    title: 'Peak memory',
    caption: 'Peak memory is the resident set, with the VM. The heap’s limit includes any copy reserve. Metadata is ' +
        'side tables, such as bitmaps and cards.',
    form: MEMORY,
    value: 'peak_resident_mb',
    label: 'Memory (MB)'
  },
  'minimum-heap': {
    topic: 'Memory',
    title: 'Minimum heap',
    caption: 'The smallest heap in which each config completes the workload.',
    form: BARS,
    value: 'minimum_heap_mb',
    label: 'Minimum heap (MB)',
    panelOf: workloadOf
  },
  'fragmentation': {
    topic: 'Memory',
    title: 'Fragmentation',
    caption: 'The most free memory that lay between objects after any pause.',
    form: BARS,
    value: 'peak_holes_percent',
    label: 'Peak holes (% of heap)'
  },
  'lifetimes': {
    topic: 'Memory',
    title: 'Object lifetimes',
    caption:
        'Of the objects that mark-compact’s collections met at each age, the share that was alive. An age counts ' +
        'the bytes allocated since birth. Few collections give a rough curve.',
    form: CURVES,
    value: 'alive_percent',
    label: 'Alive (% of bytes)',
    x: 'age_kb',
    xLabel: 'Age (KB allocated)'
  },
  'occupancy': {
    topic: 'Timeline',
    title: 'Heap and pauses over one run',
    caption: 'The first run that did not fail. The heap in use is drawn straight between the moments when it is known.',
    form: TIMELINE,
    value: 'time_ms',
    label: 'Time (ms)'
  },
};
