// Shows the figures: an index, then for each topic one figure at a time. Print has them all.

/** @type {WeakMap<SVGSVGElement, Drawing>} */
const drawings = new WeakMap();

/**
 * @param {SVGSVGElement} svg
 * @param {PointerEvent} event
 */
function pointIn(svg, event) {
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());
}

/** @param {string} name */
function figureElement(name) {
  const {topic, title, form} = CHARTS[name];
  const picture = make('div', {className: 'picture'});
  const heading = make('h4', {}, make('span', {className: 'topic-name'}, `${topic}: `), title);
  const caption = make('figcaption', {}, make('span', {className: 'caption'}), ' ', downloadsOf(name));
  const figure =
      make('figure', {id: `figure-${name}`}, heading, caption, ...(form.zooms ? [zoomButtons()] : []), picture);
  if (form.zooms) listenToDrags(picture);
  figure.dataset.name = name;
  return figure;
}

/** @type {Map<string, string>} By topic, the figure that the reader opened. */
const opened = new Map();

/** @param {string} name */
function hasValues(name) {
  const {reach, scopes} = report.figures[name];
  return scopesOf(reach).some((scope) => scopes.includes(scope));
}

/** Offers only the figures that have something to show of the chosen workloads and heaps. */
function updateGallery() {
  for (const part of all('[data-name]')) part.hidden = !hasValues(part.dataset.name ?? '');
  for (const entry of all('#index > div')) entry.hidden = !one('a:not([hidden])', entry);
  for (const topic of all('.topic')) {
    const names = all('figure:not([hidden])', topic).map((figure) => figure.dataset.name ?? '');
    const open = names.find((name) => name === opened.get(CHARTS[name].topic)) ?? names[0];
    topic.hidden = names.length === 0;
    for (const figure of all('figure', topic)) figure.classList.toggle('closed', figure.dataset.name !== open);
    for (const tab of all('.tabs button', topic)) tab.setAttribute('aria-pressed', String(tab.dataset.name === open));
  }
  drawFigures();
}

/** @param {string} name */
function openFigure(name) {
  opened.set(CHARTS[name].topic, name);
  updateGallery();
}

/**
 * @param {string} topic
 * @param {string[]} names
 */
function topicElement(topic, names) {
  const tabs = names.map((name) => {
    const tab = make('button', {type: 'button', onclick: () => openFigure(name)}, CHARTS[name].title);
    tab.dataset.name = name;
    return tab;
  });
  const figures = names.map(figureElement);
  return make('div', {className: 'topic'}, make('h3', {}, topic), make('p', {className: 'tabs'}, ...tabs), ...figures);
}

/** @param {string} name */
function indexLink(name) {
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    openFigure(name);
    document.getElementById(`figure-${name}`)?.closest('.topic')?.scrollIntoView();
  };
  const link = make('a', {href: `#figure-${name}`, onclick}, CHARTS[name].title);
  link.dataset.name = name;
  return link;
}

function buildGallery() {
  if ('overview' in report.figures) one('.glance').append(figureElement('overview'));
  const names = Object.keys(CHARTS).filter((name) => name !== 'overview' && name in report.figures);
  const topics = [...groupBy(names, (name) => CHARTS[name].topic)];
  const entries = topics.map(([topic, own]) => make('div', {}, make('b', {}, topic), ...own.map(indexLink)));
  one('#figures')?.append(make('nav', {id: 'index'}, ...entries), ...topics.map(([topic,
                                                                                  own]) => topicElement(topic, own)));
}

/**
 * A figure that is taller than a sheet of paper is cut between its panels, or else between its configs.
 * @param {Figure} figure
 * @param {number} width
 * @returns {Drawing[]}
 */
function sheetsOf(figure, width) {
  const SHEET_HEIGHT = 860;
  const drawing = layOut(figure, width, SHEET_HEIGHT);
  const rows = [...groupBy(drawing.frames, (frame) => frame.top).values()];
  const configs = figure.chart.form.rowHeight ? figure.panels[0].series.length : 0;
  if (drawing.spec.height <= SHEET_HEIGHT || (rows.length < 2 && configs < 2)) return [drawing];
  const cut = rows.slice(0, rows.length >> 1).flat().length;
  /** @type {(from: number, to: number) => Panel[]} */
  const withConfigs = (from, to) => figure.panels.map((panel) => ({...panel, series: panel.series.slice(from, to)}));
  const [first, second] = cut > 0 ? [figure.panels.slice(0, cut), figure.panels.slice(cut)] :
                                    [withConfigs(0, configs >> 1), withConfigs(configs >> 1, configs)];
  return [
    ...sheetsOf({...figure, panels: first, footnote: ''}, width), ...sheetsOf({...figure, panels: second}, width)
  ];
}

/**
 * All that a figure's picture depends on.
 * @param {HTMLElement} element
 */
function stateOf(element) {
  const {view, baseline, hidden, zoom, isPrinting} = chosen;
  const name = element.dataset.name ?? '';
  return JSON.stringify([
    view.workload, view.heap, CHARTS[name].value === 'ratio' && baseline, [...hidden], CHARTS[name].form.zooms && zoom,
    isPrinting, one('.picture', element).clientWidth
  ]);
}

/** @param {HTMLElement} element */
function drawFigure(element) {
  const [name, picture] = [element.dataset.name ?? '', one('.picture', element)];
  element.dataset.state = stateOf(element);
  const figure = figureOf(CHARTS[name], rowsOf(name), chosen.zoom);
  const width = Math.max(picture.clientWidth, 240);
  const parts = figure.panels.length === 0 ? [] : chosen.isPrinting ? sheetsOf(figure, width) : [layOut(figure, width)];
  picture.innerHTML = parts.map((part) => renderSvg(part.spec)).join('');
  for (const [i, svg] of picture.querySelectorAll('svg').entries()) {
    drawings.set(svg, parts[i]);
    svg.setAttribute('role', 'img');
    svg.setAttribute('aria-label', figure.chart.title);
  }
  element.classList.toggle('empty', parts.length === 0);
  one('.caption', element).textContent =
      parts.length > 0 ? figure.chart.caption : figure.footnote || 'There is nothing to draw for these choices.';
  performance.mark(`drew ${name}`);
}

let drawingRound = 0;

/** Draws the figures that are open and out of date. The page is painted, and answers, between one and the next. */
async function drawFigures() {
  const round = ++drawingRound;
  one('main').setAttribute('aria-busy', 'true');
  for (const element of all('figure')) {
    if (round !== drawingRound) return;
    if (element.offsetParent === null || element.dataset.state === stateOf(element)) continue;
    try {
      drawFigure(element);
    } catch (error) {
      console.error(error);
      one('.picture', element).textContent = `This figure cannot be drawn: ${error}`;
    }
    // Printing does not wait for a later task.
    if (!chosen.isPrinting) await new Promise((resolve) => setTimeout(resolve));
  }
  if (round === drawingRound) one('main').removeAttribute('aria-busy');
}
