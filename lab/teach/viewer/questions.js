// Predict, then check. The answers come from the run.

/**
 * What the student has chosen, by question and side.
 * @type {Map<string, string[]>}
 */
const predictions = new Map();

/** @param {Answer} answer */
function wordsOf(answer) {
  return Array.isArray(answer) ? answer : [String(answer)];
}

/** @param {string[]} words */
function listOf(words) {
  return words.length ? words.join(', ') : 'none';
}

/**
 * A row for each collector that got as far as answering.
 * @param {Show} show @param {number} question @param {(answer: Answer, key: string) => Node[]} fill
 */
function rowsFor({sides}, question, fill) {
  return html(
      'div', 'predictions',
      ...sides.flatMap(
          ({label: name, answers}, side) => (
              !(question in answers) ? [] : [html(
                                                'div', 'row', ...(sides.length > 1 ? [html('span', 'side', name)] : []),
                                                ...fill(answers[question], `${question} ${side}`))])));
}

/** @param {string} key */
function numberInput(key) {
  const input = Object.assign(
      document.createElement('input'), {type: 'number', min: '0', value: (predictions.get(key) || [''])[0]});
  input.setAttribute('aria-label', 'Your prediction');
  input.oninput = () =>
      (input.value === '' ? predictions.delete(key) : predictions.set(key, [String(Number(input.value))]));
  return [input];
}

/** @param {string} key @param {string[]} choices @param {boolean} takesMany */
function choiceButtons(key, choices, takesMany) {
  const offered = takesMany ? [...choices, ''] : choices;
  const buttons = offered.map((choice) => html('button', '', choice || 'none'));
  const refresh = () => buttons.forEach((button, index) => {
    const chosen = predictions.get(key);
    button.setAttribute(
        'aria-pressed',
        String(chosen !== undefined && (offered[index] ? chosen.includes(offered[index]) : chosen.length === 0)));
  });
  buttons.forEach((button, index) => (button.onclick = () => {
                    const chosen = takesMany && offered[index] ? predictions.get(key) || [] : [];
                    predictions.set(
                        key, choices.filter((choice) => chosen.includes(choice) !== (choice === offered[index])));
                    refresh();
                  }));
  refresh();
  return buttons;
}

/** @param {Show} show @param {Command[]} commands @param {number} question */
function askQuestion(show, commands, question) {
  const isChoice = ['fits', 'space'].includes(commands[question].measure);
  return [
    html('p', 'question', `Predict: ${commands[question].text}`),
    rowsFor(
        show, question,
        (answer, key) =>
            (Array.isArray(answer) || isChoice ? choiceButtons(key, show.choices(question), !isChoice) :
                                                 numberInput(key)))
  ];
}

/**
 * The questions that a `check` line answers.
 * @param {Command[]} commands @param {number} check
 */
function questionsOf(commands, check) {
  const last = maximum(range(check).filter((index) => commands[index].role === 'check'), -1);
  return range(check).filter((index) => index > last && commands[index].role === 'ask');
}

/** @param {Show} show @param {Command[]} commands @param {number} check */
function checkQuestions(show, commands, check) {
  const answers = questionsOf(commands, check).map((question) => {
    const rows = rowsFor(show, question, (answer, key) => {
      const [right, guess] = [listOf(wordsOf(answer)), predictions.get(key)];
      const verdict = guess === undefined ?
          [] :
          [listOf(guess) === right ? html('span', 'right', '✓ as you predicted') :
                                     html('span', 'wrong', `✗ you predicted ${listOf(guess)}`)];
      return [html('span', 'answer', right), ...verdict];
    });
    rows.prepend(html('p', '', commands[question].text));
    return rows;
  });
  return [...answers, html('p', 'explanation', commands[check].text)];
}
