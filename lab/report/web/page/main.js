// Follows the reader's choices.

/** @param {string} name */
const choiceOf = (name) =>
    /** @type {HTMLSelectElement | null} */ (document.querySelector(`select[name=${name}]`))?.value ?? '';

const configBoxes = /** @type {HTMLInputElement[]} */ (all('#configs input'));

function showChoices() {
  const [workload, heap] = [choiceOf('workload'), choiceOf('heap')];
  chosen.view = report.views.find((view) => view.workload === workload && view.heap === heap) ?? report.views[0];
  chosen.baseline = choiceOf('baseline');
  chosen.hidden = new Set(configBoxes.filter((box) => !box.checked).map((box) => box.value));

  const {size} = chosen.hidden;
  one('#configs summary span').textContent = `${configBoxes.length - size} of ${configBoxes.length}`;
  one('#hidden-note').textContent = `${size} of the configs ${size > 1 ? 'are' : 'is'} switched off, and still ` +
      'counted in these answers and in the ranks.';
  one('#hidden-note').hidden = size === 0;
  one('#partial-note')?.toggleAttribute('hidden', !chosen.view.isPartial);
  updateTables();
  updateGallery();
}

function listenToChoices() {
  const form = one('#choices');
  form.hidden = false;
  form.onchange = showChoices;
  for (const button of all('#configs button')) {
    button.onclick = () => {
      for (const box of configBoxes) box.checked = button.dataset.checks === 'all';
      showChoices();
    };
  }
  // The list starts out open if it takes one line.
  const list = one('#configs');
  list.toggleAttribute('open', true);
  list.toggleAttribute('open', one('div', list).offsetHeight < 45);
  // A link's target must not land under the bar.
  const root = document.documentElement;
  new ResizeObserver(() => root.style.setProperty('--bar', `${form.offsetHeight}px`)).observe(form);
}

buildGallery();
listenToChoices();
listenToTables();
listenToPointer();
listenToPrinting();
addEventListener('resize', drawFigures);
showChoices();
