// The end of the script that gclab gives Node.js: it writes each figure as SVG, PDF and PNG in the current folder.

/**
 * @param {Chart} chart
 * @param {string[]} columns
 * @param {string[][]} records
 */
function checkedFigure(chart, columns, records) {
  const missing =
      ['panel', 'workload', chart.seriesBy, chart.value, chart.x].find((name) => name && !columns.includes(name));
  if (missing) throw new DataError(`the first line has no column "${missing}"`);
  const rows = records.map((fields) => Object.fromEntries(columns.map((column, i) => [column, fields[i]])));
  return figureOf(chart, rows);
}

/**
 * Ends with status 2, and a line for the user, if a figure's data is at fault.
 * @param {{name: string, source: string, columns: string[], records: string[][]}[]} jobs The files of job i are named
 *     i.
 * @param {number} points
 * @param {(name: string) => any} require Node's own.
 */
async function writeFigures(jobs, points, require) {
  const MOST_PIXELS = 16000;
  const [fs, process] = [require('fs'), require('process')];
  const run = require('util').promisify(require('child_process').execFile);
  for (const [i, {name, source, columns, records}] of jobs.entries()) {
    try {
      const {text, height} = paperSvg(checkedFigure(CHARTS[name], columns, records), points);
      fs.writeFileSync(`${i}.svg`, text);
      const dpi = String(Math.min(300, Math.floor(MOST_PIXELS * 72 / height)));
      await Promise.all([
        run('rsvg-convert', ['--format=pdf', `--output=${i}.pdf`, `${i}.svg`]),
        run('rsvg-convert', ['--dpi-x', dpi, '--dpi-y', dpi, `--output=${i}.png`, `${i}.svg`]),
      ]);
    } catch (error) {
      fs.writeSync(2, `${source}: ${error instanceof Error ? error.message : error}`);
      process.exit(error instanceof DataError ? 2 : 1);
    }
  }
}
