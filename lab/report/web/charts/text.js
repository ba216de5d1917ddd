// Text is measured by a table, as Node.js has no fonts. So a figure is laid out alike on the page and in its files.

/** These three have the same widths. */
const FONT = 'Helvetica, Arial, "Liberation Sans", sans-serif';
const [SIZE, SMALL, LINE] = [12, 11, 14];
const [INK, MUTED] = ['#1b1f24', '#5b636d'];

/** @type {[RegExp, number][]} In ems, rounded up. */
const WIDTHS = [
  [/[ !',./:;I[\\\]fijlt|]/, 0.28], [/["()`r{}-]/, 0.36], [/[*^Jcksvxyz]/, 0.5], [/[%@MWmw]/, 0.9], [/[GOQ]/, 0.78],
  [/[A-Z&]/, 0.72], [/[+<=>~×]/, 0.59], [/[ -~]/, 0.56], [/[^\u2000-\u{10ffff}]/u, 0.78], [/[^]/u, 1.2]
];

/**
 * @param {string} text
 * @param {number} size
 */
function textWidth(text, size = SIZE) {
  let ems = 0;
  for (const character of text) ems += WIDTHS.find(([kind]) => kind.test(character))?.[1] ?? 1;
  return ems * size;
}

/**
 * XML has no place for control characters.
 * @param {string} text
 */
const printable = (text) => text.replace(/[\p{Cc}\ufffe\uffff]/gu, ' ');

/**
 * A name is wrapped and never shortened, so no two become the same.
 * @param {string} text
 * @param {number} width
 * @param {number} size
 */
function wrap(text, width, size = SIZE) {
  const fits = (/** @type {string} */ part) => textWidth(part.trimEnd(), size) <= width;
  /** @type {(part: string, after: RegExp) => string[]} */
  const split = (part, after) => fits(part) ? [part] : part.match(after) ?? [];
  const pieces = split(printable(text), /[^ ]+ *| +/g)
                     .flatMap((word) => split(word, /[^-_/=.,:]*[-_/=.,:]|.+/g))
                     .flatMap((part) => split(part, /./gu));
  const lines = [''];
  for (const piece of pieces) {
    if (lines[lines.length - 1] && !fits(lines[lines.length - 1] + piece)) lines.push('');
    lines[lines.length - 1] += piece;
  }
  return lines.map((line) => line.trim());
}

/**
 * @param {string} text
 * @param {number} width
 */
function shorten(text, width) {
  const characters = [...printable(text)].slice(0, 200);
  if (textWidth(text, SMALL) <= width) return characters.join('');
  while (characters.length > 0 && textWidth(`${characters.join('')}…`, SMALL) > width) characters.pop();
  return `${characters.join('')}…`;
}

/** @param {number} value */
const plainNumber = (value) => value.toLocaleString('en-US', {maximumSignificantDigits: 10});

/**
 * Three significant digits, or all that stand before the point, as in the tables.
 * @param {number} value
 */
function shortNumber(value) {
  return value === 0 ? '0' : value.toFixed(Math.min(Math.max(2 - Math.floor(Math.log10(Math.abs(value))), 0), 6));
}
