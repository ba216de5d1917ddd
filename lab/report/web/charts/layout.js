// Lays a figure's panels out in a grid of a given width. Type has one size, whatever the width.

/** The figure's margin, and the room between panels. */
const [EDGE, GAP] = [2, 14];

/** @type {(lines: string[], x: number, y: number, more?: Item) => Item[]} */
const textLines = (lines, x, y, more) => lines.map((text, i) => ({text, x, y: y + i * LINE, ...more}));

/** @type {(values: number[]) => number} */
const most = (values) => values.reduce((a, b) => Math.max(a, b), 0);

/** Places a figure's parts from the top down. */
class Layout {
  /**
   * @param {Figure} figure
   * @param {number} width
   * @param {number} columns
   */
  constructor(figure, width, columns) {
    this.chart = figure.chart;
    this.width = width;
    this.top = 2 * EDGE;
    this.needsLegend = !figure.chart.form.namesPoints;
    this.hasIntervals = false;
    /** @type {Item[]} */ this.panels = [];
    /** @type {Spot[]} */ this.spots = [];
    /** @type {Box[]} */ this.frames = [];
    /** @type {Record<string, Item[]>} */
    this.texts = {titles: [], notes: [], names: [], below: [], beside: [], keys: []};
    /** @type {Layer[]} */ this.glyphs = [];

    const {form, label} = this.chart;
    const names = form.rowHeight ? figure.panels.flatMap((panel) => panel.series.map((each) => each.name)) : [];
    const room = Math.min(width * (columns > 1 ? 0.3 : 0.42), 330);
    this.names = new Map([...new Set(names)].map((name) => [name, wrap(name, room)]));
    const lines = [...this.names.values()];
    this.plotHeight = Math.round(Math.min(Math.max(width / columns * 0.56, 110), 300));
    this.lead = EDGE +
        (form.rowHeight ? most(lines.flat().map((line) => textWidth(line))) + 6 :
                          wrap(`${label}, log scale`, this.plotHeight + 20).length * LINE + 2);
    this.cellWidth = Math.min((width - this.lead) / columns, form.zooms ? Infinity : 760);
  }

  /** @param {Panel[]} panels */
  addRow(panels) {
    const {form} = this.chart;
    const plots = panels.map((panel) => form.plot(this.chart, panel));
    const heights =
        panels[0].series.map(({name}) => Math.max(form.rowHeight ?? 0, (this.names.get(name)?.length ?? 0) * LINE + 3));
    const ys = plots.map(({y}) => y ? axisOf(y, this.plotHeight, true) : rowAxis(heights));
    const indent = most(ys.flatMap((y) => [...y.ticks.values()].map((label) => textWidth(label, SMALL) + 7)));
    const room = this.cellWidth - indent - GAP;
    const xs = plots.map(({x}) => axisOf(x, Math.max(room - (form.gutter ?? 0), 20), false, GAP - 3));
    const lefts = panels.map((_, i) => this.lead + i * this.cellWidth + indent);

    // The panels share the title of their y axes, so what is true only of some goes in their own.
    const remark = ys.every((y) => y.remark) ? ys[0].remark : '';
    this.addHeadings(
        panels.map((panel, i) => ({...panel, title: panel.title + (remark ? '' : ys[i].remark)})), lefts, room);
    this.addNames(panels[0], {...ys[0], title: ys[0].title + remark});
    panels.forEach((panel, i) => this.addPlot(panel, plots[i], lefts[i], xs[i], ys[i]));
    this.top += ys[0].length + LINE + 6;
    const titles = xs.map((x) => wrap(x.title + x.remark, room));
    titles.forEach((lines, i) => {
      const middle = Math.max(xs[i].length, most(lines.map((line) => textWidth(line)))) / 2;
      this.texts.below.push(...textLines(lines, lefts[i] + middle, this.top));
    });
    this.top += most(titles.map((lines) => lines.length)) * LINE + 10;
  }

  /**
   * @param {Panel[]} panels
   * @param {number[]} lefts
   * @param {number} room
   */
  addHeadings(panels, lefts, room) {
    const heights = panels.map((panel, i) => {
      const [title, notes] = [wrap(panel.title, room / 1.08), notesOf(this.chart, panel, room)];
      this.texts.titles.push(...textLines(title, lefts[i], this.top));
      this.texts.notes.push(...textLines(notes, lefts[i], this.top + title.length * LINE));
      return (title.length + notes.length) * LINE;
    });
    this.top += most(heights) + 6;
  }

  /**
   * The configs' names or the axis's title, which a row of panels shares.
   * @param {Panel} panel
   * @param {Axis} y
   */
  addNames(panel, y) {
    if (y.title) {
      const lines = wrap(y.title, y.length + 20);
      this.texts.beside.push(...lines.map((text, i) => ({text, x: EDGE + i * LINE, y: this.top + y.length / 2})));
      return;
    }
    for (const [i, {name}] of panel.series.entries()) {
      const lines = this.names.get(name) ?? [];
      this.texts.names.push(
          ...textLines(lines, this.lead - 6, this.top + y.place(i + 0.5) - lines.length * LINE / 2 + 1));
    }
  }

  /**
   * @param {Panel} panel
   * @param {Plot} plot
   * @param {number} left
   * @param {Axis} x
   * @param {Axis} y
   */
  addPlot(panel, plot, left, x, y) {
    const layers = [...plot.layers(x, y), ...(plot.y ? [] : [emptyRows(this.chart, panel, x)])];
    const frame = {left, top: this.top, right: left + x.length, bottom: this.top + y.length};
    this.frames.push(frame);
    this.panels.push(panelSpec(frame, {x, y}, layers));
    if (layers.some((layer) => layer.isInterval && layer.items.length > 0)) this.hasIntervals = true;
    if (!layers.some((layer) => layer.isComplete)) this.needsLegend = true;
    for (const item of layers.flatMap((layer) => layer.items).filter((item) => item.row)) {
      const [from, to] = spanOf([item.x, item.x2 ?? item.x].map(x.place));
      const [top, bottom] = spanOf([item.y ?? item.yc, item.y2 ?? item.y ?? item.yc].map(y.place));
      this.spots.push(
          {left: left + from, right: left + to, top: this.top + top, bottom: this.top + bottom, row: item.row});
    }
  }

  /** @param {Key[]} keys */
  addLegend(keys) {
    const GLYPH = keys.some((key) => key.hasLine) ? 28 : 16;
    const labels = keys.map((key) => wrap(key.label, this.width - GLYPH - 2 * EDGE));
    const widths = labels.map((lines) => GLYPH + most(lines.map((line) => textWidth(line))));
    // Many names are easier to find in columns, unless a few long ones would leave those half empty.
    const total = widths.reduce((a, b) => a + b + GAP, 0);
    const step = keys.length > 6 && total > this.width && most(widths) < 1.5 * total / keys.length ? most(widths) : 0;
    let [left, height] = [EDGE, 0];
    const placed = keys.map((key, i) => {
      if (left > EDGE && left + (step || widths[i]) > this.width - EDGE)
        [left, height, this.top] = [EDGE, 0, this.top + height];
      this.texts.keys.push(...textLines(labels[i], left + GLYPH, this.top));
      const x = left + GLYPH / 2 - 2;
      left += (step || widths[i]) + GAP;
      height = Math.max(height, labels[i].length * LINE + 2);
      return {key, at: {x, y: this.top + SIZE / 2, stroke: key.colour}};
    });
    this.top += height;
    const lines =
        placed.filter(({key}) => key.hasLine)
            .map(({key, at}) => ({...at, x: at.x - 11, x2: at.x + 11, strokeDash: key.isDashed ? DASHES : null}));
    const marks = placed.map(({key, at}) => ({...at, shape: key.marker, fill: key.isHollow ? 'white' : key.colour}));
    this.glyphs.push({type: 'rule', items: lines, style: {strokeWidth: 1.5}});
    this.glyphs.push({type: 'symbol', items: marks, style: {strokeWidth: 1.1, size: 48}});
  }

  /** @param {string} text */
  addFootnote(text) {
    const lines = text ? wrap(text, this.width - 2 * EDGE, SMALL) : [];
    this.texts.notes.push(...textLines(lines, EDGE, this.top + 2));
    this.top += lines.length * LINE + 2;
  }

  /** @returns {Drawing} */
  finish() {
    /** @type {Record<string, Item>} */
    const styles = {
      titles: {fontWeight: 'bold'},
      notes: {fontSize: SMALL, fill: MUTED},
      names: {align: 'right'},
      below: {align: 'center'},
      beside: {align: 'center', angle: -90}
    };
    const texts =
        Object.entries(this.texts).map(([part,
                                         items]) => ({type: 'text', items, style: {baseline: 'top', ...styles[part]}}));
    const marks = [...this.panels, groupOf([...this.glyphs, ...texts], false)];
    const {spots, frames, hasIntervals} = this;
    return {spec: figureSpec(this.width, Math.ceil(this.top + EDGE), marks), spots, frames, hasIntervals};
  }
}

/**
 * Only panels that list the same configs can stand side by side.
 * @param {Figure} figure
 */
const blocksOf = ({chart, panels}) => [...groupBy(panels, (panel) => chart.form.rowHeight && rowNames(panel)).values()];

/**
 * @param {Figure} figure
 * @param {number} width
 * @param {number} columns
 */
function layOutIn(figure, width, columns) {
  const layout = new Layout(figure, width, columns);
  for (const alike of blocksOf(figure)) {
    for (let i = 0; i < alike.length; i += columns) layout.addRow(alike.slice(i, i + columns));
  }
  if (layout.needsLegend && figure.panels.length > 0) layout.addLegend(figure.keys);
  layout.addFootnote([layout.hasIntervals ? 'Whiskers are 95% intervals.' : '', figure.footnote].join(' ').trim());
  return layout.finish();
}

/**
 * Narrows the panels, as far as they stay readable, if the figure would else be taller than `height`.
 * @param {Figure} figure
 * @param {number} width
 * @param {number} height
 * @returns {Drawing}
 */
function layOut(figure, width, height = Infinity) {
  const count = most(blocksOf(figure).map((block) => block.length)) || 1;
  const room = width - new Layout(figure, width, 2).lead;
  // A page has room for three panels where a screen has room for four.
  const least = figure.chart.form.minWidth * (width < 800 ? 0.85 : 1);
  const [fitting, narrow] = [1, 0.64].map((share) => Math.min(Math.max(Math.floor(room / share / least), 1), count));
  // Rows of panels hold whole workloads if they can, and are as even as can be.
  const alike = figure.panels.filter(({rows}) => rows[0].workload === figure.panels[0].rows[0].workload).length;
  const step = alike <= fitting ? alike || 1 : 1;
  const wide = step * Math.ceil(count / step / Math.ceil(count / step / Math.floor(fitting / step)));
  for (let columns = wide;; columns++) {
    const drawing = layOutIn(figure, width, columns);
    if (drawing.spec.height <= height || columns >= narrow) return drawing;
  }
}

/**
 * An SVG file of exactly this width, whose type has 8 points, and which fits a page's height if it can.
 * @param {Figure} figure
 * @param {number} points Of 1/72 inch.
 */
function paperSvg(figure, points) {
  const scale = 8 / SIZE;
  const {spec} = layOut(figure, points / scale, 8.5 * 72 / scale);
  const height = spec.height * scale;
  const size = ` width="${points}pt" height="${height.toFixed(2)}pt" viewBox="0 0 ${spec.width} ${spec.height}"`;
  const svg = renderSvg(spec).replace(/ width="[^"]*" height="[^"]*" viewBox="[^"]*"/, size);
  return {text: `<?xml version="1.0" encoding="utf-8"?>\n${svg}\n`, height};
}
