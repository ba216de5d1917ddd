// What all pictures share. They are styled by attributes alone, so that a saved one looks the same in any program.

const STAGE = {
  width: 1600,
  height: 620
};
const INK = '#1b2433';
const MUTED = '#566175';
const RULE = '#b9c1cd';
const ACCENT = '#e8710a';
const RED = '#c01c28';
const GREEN = '#17733a';
const PURPLE = '#8a35c4';
const MONO = 'Menlo, Consolas, \'DejaVu Sans Mono\', monospace';

/** By gc::Area::Kind. */
const KINDS = [
  {name: 'free', colour: '#c3c9d3'},
  {name: 'in use', colour: '#2b6cc4'},
  {name: 'eden', colour: '#2e9e4f'},
  {name: 'survivor', colour: '#e0a400'},
  {name: 'old', colour: '#4a55c9'},
  {name: 'large', colour: '#b548a8'},
];

/**
 * How an object looks, by its colour while it is alive, and otherwise by its fate.
 * @type {Record<string, {fill: string, stroke: string, ink: string, dashed?: boolean}>}
 */
const LOOKS = {
  none: {fill: '#a9cdf7', stroke: '#1d5fb4', ink: INK},
  white: {fill: '#ffffff', stroke: INK, ink: INK},
  grey: {fill: '#a4aab5', stroke: INK, ink: INK},
  black: {fill: INK, stroke: INK, ink: '#ffffff'},
  garbage: {fill: '#f6e3d5', stroke: '#a5714b', ink: '#8a5a37', dashed: true},
  lost: {fill: RED, stroke: RED, ink: '#ffffff'},
};

/** @param {ObjectState} object */
function lookOf(object) {
  return object.life === 'alive' ? object.colour : object.life;
}

/** @param {ObjectState | undefined} object */
function isInMemory(object) {
  return object !== undefined && ['alive', 'garbage', 'lost'].includes(object.life);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number | undefined>} attributes
 * @param {(Node | string)[]} children
 */
function svg(tag, attributes = {}, children = []) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(typeof value === 'number' ? +value.toFixed(2) : value));
  }
  for (const child of children) element.append(child);
  return element;
}

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function html(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * `y` is the middle of the line.
 * @param {number} x @param {number} y @param {string} text @param {number} size
 * @param {Record<string, string | number>} attributes
 */
function label(x, y, text, size, attributes = {}) {
  return svg('text', {x, y: y + size * 0.35, 'font-size': size, fill: INK, ...attributes}, [text]);
}

const CENTRED = {
  'text-anchor': 'middle'
};
const RIGHT = {
  'text-anchor': 'end'
};
const BOLD = {
  'font-weight': 600
};

/**
 * A generous guess, since a saved picture may be shown in any font.
 * @param {string} text @param {number} size
 */
function widthOf(text, size) {
  return text.length * size * 0.6;
}

/** @param {Box} box @param {Record<string, string | number | undefined>} attributes */
function rect({x, y, width, height}, attributes) {
  return svg('rect', {x, y, width: Math.max(width, 0.5), height, ...attributes});
}

/**
 * An object's box, with as much of its name as fits.
 * @param {Box} box @param {string} lookName @param {string} name @param {number} size @param {number} rounding
 */
function objectShape(box, lookName, name, size, rounding) {
  const look = LOOKS[lookName];
  const fitting = Math.min(size, box.height * 0.75, (box.width - 4) / widthOf(name, 1.12));
  const outline = {
    stroke: look.stroke,
    'stroke-width': box.width > 12 ? 2 : 0.5,
    'stroke-dasharray': look.dashed ? '5 3' : undefined
  };
  const shape = [rect(box, {rx: rounding, fill: look.fill, ...outline})];
  if (name && fitting >= 8) {
    shape.push(
        label(box.x + box.width / 2, box.y + box.height / 2, name, fitting, {...CENTRED, ...BOLD, fill: look.ink}));
  }
  return shape;
}

/** @param {Box} box @param {number} rounding */
function focusRing({x, y, width, height}, rounding) {
  return rect(
      {x: x - 4, y: y - 4, width: width + 8, height: height + 8},
      {rx: rounding + 4, fill: 'none', stroke: ACCENT, 'stroke-width': 4});
}

/**
 * An arrow that bends towards `via`.
 * @param {Point} from @param {Point} via @param {Point} to @param {string} colour
 * @param {{width?: number, dash?: string, data?: Record<string, string>}} style
 */
function arrow(from, via, to, colour, {width = 2.5, dash, data = {}} = {}) {
  const angle = Math.atan2(to.y - via.y, to.x - via.x);
  const back = (/** @type {number} */ turn, /** @type {number} */ length) =>
      `${(to.x - length * Math.cos(angle + turn)).toFixed(1)},${(to.y - length * Math.sin(angle + turn)).toFixed(1)}`;
  const head = 7 + 2.4 * width;
  const point = (/** @type {Point} */ {x, y}) => `${x.toFixed(1)},${y.toFixed(1)}`;
  return svg('g', data, [
    svg('path', {
      d: `M${point(from)} Q${point(via)} ${back(0, head * 0.8)}`,
      fill: 'none',
      stroke: colour,
      'stroke-width': width,
      'stroke-dasharray': dash
    }),
    svg('polygon', {points: `${point(to)} ${back(0.4, head)} ${back(-0.4, head)}`, fill: colour}),
  ]);
}

/**
 * The point that lies `bend` to the left of the middle between two.
 * @param {Point} a @param {Point} b @param {number} bend
 */
function beside(a, b, bend) {
  const length = Math.hypot(b.x - a.x, b.y - a.y) || 1;
  return {x: (a.x + b.x) / 2 + bend * (b.y - a.y) / length, y: (a.y + b.y) / 2 - bend * (b.x - a.x) / length};
}

/**
 * White with that much of each colour.
 * @param {[string, number][]} parts
 */
function mix(...parts) {
  const channel = (/** @type {number} */ at) => Math.round(
      parts.reduce((sum, [colour, share]) => sum - share * (255 - parseInt(colour.slice(at, at + 2), 16)), 255));
  return `rgb(${channel(1)},${channel(3)},${channel(5)})`;
}

/** @param {number} bytes */
function formatBytes(bytes) {
  const unit = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  const value = bytes / 1024 ** unit;
  return `${+ value.toFixed(value < 100 ? 1 : 0)} ${['B', 'KB', 'MB', 'GB'][unit]}`;
}

/**
 * A line of swatches and their meanings, which ends at the right edge.
 * @param {{text: string, fill: string, stroke?: string, dashed?: boolean}[]} entries
 */
function legend(entries) {
  const size = 17;
  const y = STAGE.height - 18;
  let x = STAGE.width - 20 - entries.reduce((sum, {text}) => sum + widthOf(text, size) + 42, 0);
  return svg('g', {'data-part': 'legend'}, entries.flatMap(({text, fill, stroke, dashed}) => {
    const swatch = rect(
        {x, y: y - 9, width: 20, height: 18},
        {rx: 3, fill, stroke, 'stroke-width': 1.5, 'stroke-dasharray': dashed ? '4 2' : undefined});
    const meaning = label(x + 27, y, text, size, {fill: MUTED});
    x += widthOf(text, size) + 42;
    return [swatch, meaning];
  }));
}

/** @param {number[]} numbers @param {number} least */
function maximum(numbers, least = 0) {
  return numbers.reduce((most, number) => Math.max(most, number), least);
}

/** @param {number} count */
function range(count) {
  return Array.from({length: count}, (_, index) => index);
}
