// The types that the figures' files share. The files are joined into one script, for the page and for Node.js alike.

/** @typedef {Record<string, string>} Row A row of a figure's CSV file. */

/**
 * What a figure shows, and how. Its name is that of its files.
 * @typedef {object} Chart
 * @property {string} topic
 * @property {string} title
 * @property {string} caption
 * @property {Form} form
 * @property {string} value The column that is empty where there is nothing to draw.
 * @property {string} label Of the value's axis.
 * @property {string} [x] The column along a line.
 * @property {string} [xLabel]
 * @property {boolean} [isLog] Whether the value's axis is logarithmic, however small its range.
 * @property {number} [reference] A value that is marked with a line.
 * @property {boolean} [hasOwnRows] Whether a panel lists only the configs that it has rows of.
 * @property {(row: Row) => string} [panelOf] The title of a row's panel, if that is not its column `panel`.
 * @property {(row: Row) => string} [axisOf] Panels whose rows agree in this have the same value axis.
 * @property {'series'} [seriesBy] The column that names a line, if that is not `config`.
 * @property {(rows: Row[]) => Partial<Chart>} [adapt] What depends on the data.
 */

/**
 * A kind of chart. One with a `rowHeight` gives each config a row, and the others have a legend.
 * @typedef {object} Form
 * @property {(chart: Chart, panel: Panel) => Plot} plot
 * @property {number} minWidth Of a panel, unless the figure would grow too tall.
 * @property {number} [rowHeight]
 * @property {number} [gutter] Room to the right of a panel.
 * @property {boolean} [namesPoints] Whether it needs no legend if every name finds room.
 * @property {number} [mostPanels]
 * @property {boolean} [zooms]
 * @property {(chart: Chart, rows: Row[]) => Key[]} [keys]
 */

/** @typedef {{colour: string, marker: string, isDashed?: boolean}} Look */
/** @typedef {{label: string, isHollow?: boolean, hasLine?: boolean} & Look} Key An entry of a legend. */
/** @typedef {{name: string, look: Look, rows: Row[]}} Series */

/**
 * @typedef {object} Panel
 * @property {string} title
 * @property {Series[]} series
 * @property {Row[]} rows
 * @property {Row[]} peers The rows that its value axis spans.
 * @property {number[]} zoom The part of the x axis to show, as two shares of it.
 */

/**
 * What an axis has to span.
 * @typedef {object} Extent
 * @property {string} title
 * @property {number[]} values
 * @property {boolean} [isLog]
 * @property {boolean} [isTight] Whether it ends exactly at its values.
 * @property {number} [floor] It goes no lower.
 * @property {number} [ceiling]
 * @property {Map<number, string>[]} [ticks] Sets of labels to try first.
 */

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {string} remark For its title, if its scale could mislead.
 * @property {'linear' | 'log'} type
 * @property {number[]} domain
 * @property {number[]} range
 * @property {number} length
 * @property {Map<number, string>} ticks
 * @property {(value: number) => number} place
 */

/**
 * Marks of one of Vega's types. An item holds their channels, with x and y in the data's units. Its `row` is what
 * pointing at it shows, and items with the same `line` are joined.
 * @typedef {Record<string, any>} Item
 * @typedef {{type: string, items: Item[], style?: Item, isInterval?: boolean, isComplete?: boolean}} Layer
 * @typedef {{x: Extent, y?: Extent, layers: (x: Axis, y: Axis) => Layer[]}} Plot
 */

/**
 * @typedef {{chart: Chart, panels: Panel[], keys: Key[], footnote: string}} Figure
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box
 * @typedef {Box & {row: Row}} Spot
 * @typedef {{spec: Item, spots: Spot[], frames: Box[], hasIntervals: boolean}} Drawing
 */
