// Steps through a page, by keys, buttons and the address's #number.

const PLAY_MS = 2200;
const MOVE_MS = 500;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Scenario | Runs} */
const lesson = JSON.parse(String(byId('data').textContent));
const show = 'runs' in lesson ? runsShow(lesson) : scenarioShow(lesson);

/** @param {Step} step */
function roleOf({command}) {
  return command < 0 ? 'do' : lesson.commands[command].role;
}

/**
 * A fault may have ended the run before a question.
 * @param {Step} step
 */
function isAnswered(step) {
  const questions = {ask: () => [step.command], check: () => questionsOf(lesson.commands, step.command)}[roleOf(step)];
  return !questions || questions().some((question) => show.sides.some(({answers}) => question in answers));
}

/**
 * The lesson's text comes first, as null.
 * @type {(Step | null)[]}
 */
const steps = [
  ...(lesson.summary || lesson.paragraphs.length || !show.steps.length ? [null] : []), ...show.steps.filter(isAnswered)
];
let position = 0;
let player = 0;

/** Runs of steps in the same phase. A question is a phase of its own. */
const phases = steps.reduce((found, step, index) => {
  const isQuestion = step !== null && ['ask', 'check'].includes(roleOf(step));
  const {phase, style} = step === null ? {phase: 'Text', style: ''} :
      isQuestion                       ? {phase: roleOf(step) === 'ask' ? 'Predict' : 'Check', style: 'question'} :
                                         step;
  const last = found[found.length - 1];
  if (last && last.phase === phase)
    last.count++;
  else
    found.push({phase, style, first: index, count: 1});
  return found;
}, /** @type {{phase: string, style: string, first: number, count: number}[]} */ ([]));

function currentPhase() {
  return phases.findIndex(({first, count}) => position < first + count);
}

/** @param {number} height @param {SVGElement[]} parts */
function picture(height, parts) {
  return svg(
      'svg', {
        viewBox: `0 0 ${STAGE.width} ${height}`,
        role: 'img',
        'font-family': '\'Segoe UI\', Helvetica, Arial, sans-serif'
      },
      parts);
}

/** @param {Step} step */
function caption(step) {
  const role = roleOf(step);
  if (role === 'ask') return askQuestion(show, lesson.commands, step.command);
  if (role === 'check') return checkQuestions(show, lesson.commands, step.command);
  if (role === 'say') return [html('p', '', lesson.commands[step.command].text)];
  return step.sentences.map(
      ({text, style, detail}) => html(
          'div', '', html('p', `sentence ${style || ''}`, text),
          ...(detail ? [html('p', 'detail', html('code', '', detail))] : [])));
}

/** The objects in the picture of memory, and where each is. */
function findBlocks() {
  const blocks = /** @type {NodeListOf<SVGGElement>} */ (document.querySelectorAll('[data-key]'));
  return new Map(
      [...blocks].map((block) => [block.dataset.key, {block, box: block.getBBox(), place: block.dataset.place}]));
}

/**
 * Lets each object that has moved glide from where it was.
 * @param {ReturnType<findBlocks>} before
 */
function animateMoves(before) {
  if (matchMedia('(prefers-reduced-motion: reduce)').matches) return;
  for (const [key, {block, box, place}] of findBlocks()) {
    const old = before.get(key);
    if (!old || old.place === place) continue;
    const transform = [`translate(${old.box.x - box.x}px, ${old.box.y - box.y}px)`, 'none'];
    block.animate({transform}, {duration: MOVE_MS, easing: 'ease-in-out'});
  }
}

function showProgress() {
  [...byId('phases').children].forEach((button, index) => {
    if (index !== currentPhase()) return button.removeAttribute('aria-current');
    const {first, count} = phases[index];
    /** @type {HTMLElement} */ (button).style.setProperty('--done', `${100 * (position - first + 1) / count}%`);
    return button.setAttribute('aria-current', 'step');
  });
  byId('position').textContent = `${position + 1} / ${steps.length}`;
  byId('back').toggleAttribute('disabled', position === 0);
  byId('next').toggleAttribute('disabled', position === steps.length - 1);
  byId('export').toggleAttribute('disabled', steps[position] === null);
}

/** @param {number} wanted */
function go(wanted) {
  position = Math.max(0, Math.min(steps.length - 1, Math.trunc(wanted) || 0));
  const step = steps[position];
  const before = findBlocks();
  byId('intro').hidden = step !== null;
  byId('stage').hidden = byId('caption').hidden = step === null;
  const command = step && roleOf(step) === 'do' && lesson.commands[step.command];
  byId('source').textContent = command && !('runs' in lesson) ? `line ${command.line}: ${command.source}` : '';
  if (step) {
    byId('stage').replaceChildren(picture(STAGE.height, step.draw()));
    byId('caption').className = roleOf(step) === 'do' && step.sentences.length > 1 ? 'sides' : roleOf(step);
    byId('caption').replaceChildren(...caption(step));
    animateMoves(before);
  }
  showProgress();
  history.replaceState(null, '', `#${position + 1}`);
}

/**
 * Playing stops at a question, and at the end.
 * @param {boolean} wanted
 */
function play(wanted) {
  clearInterval(player);
  player = 0;
  byId('play').textContent = wanted ? 'Stop' : 'Play';
  if (!wanted) return;
  const advance = () => {
    go(position + 1);
    const step = steps[position];
    if (position === steps.length - 1 || (step && roleOf(step) === 'ask')) play(false);
  };
  player = setInterval(advance, 'runs' in lesson ? PLAY_MS / 4 : PLAY_MS);
  advance();
}

/** @param {number} wanted */
function jump(wanted) {
  play(false);
  go(wanted);
}

/** @param {string} text @param {number} length */
function wrap(text, length) {
  return (text.match(new RegExp(`\\S.{0,${length - 1}}(?=\\s|$)|\\S{${length}}`, 'g')) || []).map(String);
}

/** Saves the picture with its caption. */
function saveStep() {
  const step = steps[position];
  if (!step) return;
  const role = roleOf(step);
  const texts = role === 'do' ? step.sentences.map(({text}) => text) :
      role !== 'check'        ? [lesson.commands[step.command].text] :
                         [[...byId('caption').querySelectorAll('p, span')].map((part) => part.textContent).join(' ')];
  const columns = texts.map((text) => wrap(text, Math.floor(108 / texts.length)));
  const height = STAGE.height + 30 + 34 * maximum(columns.map(({length}) => length));
  const lines = columns.flatMap(
      (column, side) => column.map((line, row) => label(24 + side * 800, STAGE.height + 26 + 34 * row, line, 25)));
  const drawn = step.draw().map((part) => /** @type {SVGElement} */ (part.cloneNode(true)));
  const whole =
      picture(height, [rect({x: 0, y: 0, width: STAGE.width, height}, {fill: '#ffffff'}), ...drawn, ...lines]);
  const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(whole)], {type: 'image/svg+xml'}));
  const download = `${lesson.title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-')}-${position + 1}.svg`;
  Object.assign(document.createElement('a'), {href, download}).click();
}

/**
 * A presenter's remote sends Page Up and Page Down.
 * @type {Record<string, () => void>}
 */
const KEYS = {
  ArrowRight: () => jump(position + 1),
  PageDown: () => jump(position + 1),
  ArrowLeft: () => jump(position - 1),
  PageUp: () => jump(position - 1),
  ArrowDown: () => jump(phases[currentPhase()].first + phases[currentPhase()].count),
  ArrowUp: () => jump(maximum(phases.map(({first}) => first).filter((first) => first < position))),
  Home: () => jump(0),
  End: () => jump(steps.length),
  ' ': () => play(player === 0),
  s: saveStep,
  S: saveStep,
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  // Space presses a prediction's button, and a number field has its own use for up and down.
  const isAnswering =
      byId('caption').contains(document.activeElement) && [' ', 'ArrowUp', 'ArrowDown'].includes(event.key);
  if (isAnswering || event.ctrlKey || event.metaKey || event.altKey || !(event.key in KEYS)) return;
  event.preventDefault();
  KEYS[event.key]();
}

/** Gives each phase the longest form of its name that fits its button. */
function labelPhases() {
  const buttons = [...byId('phases').children];
  const letter = parseFloat(getComputedStyle(buttons[0]).fontSize) * 0.58;
  const widths = buttons.map((button) => button.clientWidth);
  phases.forEach(({phase}, index) => {
    const name = phase.replace(/^.* pause: (Phase \d: )?/, '');
    const forms = [name, name.split(' ')[0], {Predict: '?', Check: '✓'}[name] || ''];
    buttons[index].textContent = forms.find((form) => (form.length + 1) * letter < widths[index]) || '';
  });
}

function start() {
  document.title = byId('title').textContent = lesson.title;
  const keys = [['← →', 'step'], ['↑ ↓', 'phase'], ['space', 'play'], ['S', 'save as SVG']].flatMap(
      ([key, use]) => [html('kbd', '', key), use]);
  byId('intro').append(
      html('h2', '', lesson.summary), ...lesson.paragraphs.map((text) => html('p', '', text)),
      html('p', 'keys', ...keys));
  for (const {phase, style, first, count} of phases) {
    const button = Object.assign(html('button', style), {title: phase, onclick: () => jump(first)});
    button.style.flexGrow = String(count + 1);
    byId('phases').append(button);
  }
  labelPhases();
  window.onresize = labelPhases;
  byId('back').onclick = KEYS.ArrowLeft;
  byId('next').onclick = KEYS.ArrowRight;
  byId('play').onclick = KEYS[' '];
  byId('export').onclick = saveStep;
  document.onkeydown = onKey;
  window.onhashchange = () => jump(Number(location.hash.slice(1)) - 1);
  go(Number(location.hash.slice(1)) - 1);
}

start();
