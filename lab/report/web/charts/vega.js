// Debian has Vega as separate modules, with no bundle. gclab wraps each in a call of addVegaModule.

/** @type {Record<string, any>} */
const vega = {};

/**
 * @param {string} name
 * @param {(define: Function) => void} source
 */
function addVegaModule(name, source) {
  /** @type {Item} */
  const exported = vega[name] = {};
  /** @type {(needs: string[], factory: Function) => void} */
  const define = (needs, factory) => factory(...needs.map((need) => vega[need.replace('vega-', '')] ?? exported));
  source(Object.assign(define, {amd: true}));
  if (['transforms', 'view-transforms', 'encode'].includes(name)) Object.assign(vega.dataflow.transforms, exported);
}

/**
 * It does not use Vega's toSVG, which gives a promise, because a browser that prints does not wait for one.
 * @param {Item} spec
 * @returns {string}
 */
function renderSvg(spec) {
  const view = new vega.view.View(vega.parser.parse(spec), {renderer: 'none'});
  // Vega would log an error, and go on to draw a part of the figure.
  let failure = null;
  view.error = (/** @type {Error} */ error) => failure = error;
  view.run().finalize();
  if (failure) throw failure;
  const renderer = new vega.scenegraph.SVGStringRenderer().initialize(null, spec.width, spec.height, [0, 0]);
  return renderer.background('white').render(view.scenegraph().root).svg();
}

/**
 * @param {Layer} layer
 * @param {string} data The name of its items.
 * @param {boolean} isScaled
 * @returns {Item}
 */
function markOf({type, items, style}, data, isScaled) {
  /** @type {Item} */
  const enter = {};
  for (const [channel, value] of Object.entries(style ?? {})) enter[channel] = {value};
  for (const channel of new Set(items.flatMap(Object.keys))) {
    if (channel === 'row' || channel === 'line') continue;
    enter[channel] = {field: channel, scale: isScaled && /^[xy][2c]?$/.test(channel) ? channel[0] : undefined};
  }
  if (!('line' in items[0])) return {type, from: {data}, encode: {enter}};
  return {
    type: 'group',
    from: {facet: {name: 'points', data, groupby: 'line'}},
    marks: [{type, from: {data: 'points'}, encode: {enter}}]
  };
}

/**
 * Users' text is only ever data, so Vega never takes it for an expression. A layer of spots is not drawn.
 * @param {Layer[]} layers
 * @param {boolean} isScaled
 * @returns {Item}
 */
function groupOf(layers, isScaled) {
  const drawn = layers.filter((layer) => layer.items.length > 0 && layer.type !== 'spot');
  return {
    type: 'group',
    data: drawn.map((layer, i) => ({name: `layer${i}`, values: layer.items})),
    marks: drawn.map((layer, i) => markOf(layer, `layer${i}`, isScaled))
  };
}

/**
 * @param {Box} frame
 * @param {{x: Axis, y: Axis}} axes
 * @param {Layer[]} layers
 * @returns {Item}
 */
function panelSpec(frame, axes, layers) {
  const scales = Object.entries(axes).flatMap(
      ([name, {type, domain, range, ticks}]) =>
          [{name, type, domain, range, clamp: true, zero: false},
           {name: `${name}Label`, type: 'ordinal', domain: [...ticks.keys()], range: [...ticks.values()]},
  ]);
  const guides = Object.entries(axes)
                     .filter(([, axis]) => axis.ticks.size > 0)
                     .map(([name, axis]) => ({
                            scale: name,
                            orient: name === 'x' ? 'bottom' : 'left',
                            values: [...axis.ticks.keys()],
                            tickCount: axis.ticks.size,
                            encode: {labels: {update: {text: {scale: `${name}Label`, field: 'value'}}}}
                          }));
  const [width, height] = [axes.x.length, axes.y.length];
  return {
    ...groupOf(layers, true),
    encode: {enter: {x: {value: frame.left}, y: {value: frame.top}, width: {value: width}, height: {value: height}}},
    signals: [{name: 'width', value: width}, {name: 'height', value: height}],
    scales,
    axes: guides
  };
}

/**
 * @param {number} width
 * @param {number} height
 * @param {Item[]} marks
 * @returns {Item}
 */
function figureSpec(width, height, marks) {
  const axis = {labelFont: FONT, labelFontSize: SMALL, labelColor: INK, tickSize: 3, labelPadding: 2};
  const config = {
    aria: false,
    axis: {...axis, grid: true, gridColor: '#e7e7e7', domainColor: '#888888', tickColor: '#888888', tickRound: false},
    text: {font: FONT, fontSize: SIZE, lineHeight: LINE, fill: INK},
    symbol: {size: 42}
  };
  return {width, height, autosize: 'none', padding: 0, config, marks};
}
