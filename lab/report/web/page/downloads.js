// Saves a figure as it is shown, at the width of the report's files. The page makes the file, so it needs no other.

/**
 * A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
 * @param {string} text
 */
function csvField(text) {
  const safe = /^[=+\-@'\t\r]/.test(text) && !/^-\d+(\.\d+)?(e[-+]?\d+)?$/.test(text) ? `'${text}` : text;
  return /[,;"\r\n\t]/.test(safe) ? `"${safe.replace(/"/g, '""')}"` : safe;
}

/** @param {string} name */
const svgOf = (name) => paperSvg(figureOf(CHARTS[name], rowsOf(name), chosen.zoom), report.width);

/** @type {Record<string, (name: string) => Promise<Blob | null>>} */
const FORMATS = {
  async svg(name) {
    return new Blob([svgOf(name).text], {type: 'image/svg+xml'});
  },
  async png(name) {
    const MOST_PIXELS = 16000;
    const {text, height} = svgOf(name);
    const image = Object.assign(new Image(), {src: `data:image/svg+xml,${encodeURIComponent(text)}`});
    await image.decode();
    const scale = Math.min(300 / 72, MOST_PIXELS / height);
    const size = {width: Math.round(report.width * scale), height: Math.round(height * scale)};
    const canvas = Object.assign(document.createElement('canvas'), size);
    canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
    return new Promise((resolve) => canvas.toBlob(resolve));
  },
  async csv(name) {
    const rows = rowsOf(name);
    const lines = [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)];
    return new Blob(lines.map((fields) => `${fields.map(csvField).join(',')}\n`), {type: 'text/csv'});
  }
};

/** @param {string} name */
function downloadsOf(name) {
  const buttons = Object.entries(FORMATS).map(([format, blobOf]) => {
    const onclick = async () => {
      const href = URL.createObjectURL(/** @type {Blob} */ (await blobOf(name)));
      make('a', {href, download: `${name}.${format}`}).click();
    };
    return make('button', {type: 'button', title: 'As it is shown here', onclick}, format.toUpperCase());
  });
  const title = 'As it is in the report’s folder, whatever is chosen here';
  const pdf = make('a', {download: `${name}.pdf`, href: dataNamed(`${name}.pdf`), title}, 'PDF');
  return make('span', {className: 'files'}, ...buttons, ...(dataNamed(`${name}.pdf`) ? [pdf] : []));
}
