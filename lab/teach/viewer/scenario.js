// A scenario's steps: on one collector, or on two that keep in step line by line.

/**
 * Fills in what each frame leaves unchanged.
 * @param {Frame[]} recorded
 */
function completeFrames(recorded) {
  /** @type {Frame} */
  let last = {
    command: 0,
    sentence: '',
    fault: false,
    pause: '',
    phase: '',
    objects: {},
    areas: [],
    free: [],
    cards: [],
    takenCards: [],
    remembered: [],
    queues: {},
    buffers: []
  };
  return [
    last, ...recorded.map((frame) => {
      const takenCards = !frame.pause ? [] : last.pause ? last.takenCards : last.cards;
      const fleeting = {focus: undefined, reasons: undefined, inspected: undefined};
      last = {...last, ...fleeting, ...frame, takenCards, objects: {...last.objects, ...frame.objects}};
      return last;
    })
  ];
}

/** @param {Frame} frame */
function phaseOf({pause, phase}) {
  if (pause) return {phase: phase ? `${pause} pause: ${phase}` : `${pause} pause`, style: 'paused'};
  return phase ? {phase, style: 'concurrent'} : {phase: 'Program', style: ''};
}

/**
 * Where a side's parts go.
 * @param {number} side @param {number} sides @param {boolean} hasLists @param {number} rows
 */
function placeParts(side, sides, hasLists, rows) {
  const bottom = hasLists ? 540 : 582;
  if (sides === 1) {
    return {
      left: 24,
      right: 1576,
      lists: 564,
      graph: {x: 16, y: 56, width: 720, height: bottom - 56},
      memory: {x: 740, y: 48, width: 836, height: bottom - 48}
    };
  }
  const x = side * 800;
  const height = Math.min(100 * rows, 268);
  return {
    left: x + 24,
    right: x + 776,
    lists: 564,
    graph: {x: x + 24, y: 52, width: 752, height: bottom - 56 - height},
    memory: {x: x + 8, y: bottom - height, width: 768, height}
  };
}

/** @param {string} name @param {Frame} frame @param {number} left @param {number} right */
function drawHeading(name, frame, left, right) {
  const {phase, style} = phaseOf(frame);
  const text = style === '' ? 'The program runs' : phase;
  const colour = style === 'paused' ? RED : style === 'concurrent' ? GREEN : MUTED;
  const size = Math.min(20, (right - left - 40) / widthOf(name + text, 1.08));
  const width = widthOf(text, size) + 26;
  return [
    label(left, 26, name, size * 1.1, {...BOLD, fill: '#1d5fb4'}),
    rect({x: right - width, y: 9, width, height: 34}, {rx: 17, fill: mix([colour, 0.13])}),
    label(right - width / 2, 26, text, size, {...CENTRED, fill: colour, 'data-part': 'phase'})
  ];
}

/**
 * The queues and the remembered sets, in one line.
 * @param {Declaration[]} objects @param {Frame} frame @param {number} left @param {number} right @param {number} y
 */
function drawLists(objects, frame, left, right, y) {
  const lists = Object.entries(frame.queues)
                    .reverse()
                    .map(([name, ids]) => ({
                           name,
                           items: ids.filter((id) => objects[id].name)
                                      .map((id) => ({text: objects[id].name, look: lookOf(frame.objects[id])}))
                         }));
  const remembered = frame.remembered.map(
      ({holder, target}) => ({text: `${objects[holder].name}→${objects[target].name}`, look: 'none'}));
  if (remembered.length) lists.push({name: 'Remembered', items: remembered});
  const room = (right - left) / lists.length;
  return lists.map(({name, items}, index) => {
    const parts = [label(left + index * room, y, name, 19, BOLD)];
    let x = left + index * room + widthOf(name, 22) + 24;
    if (items.length === 0) parts.push(label(x, y, 'empty', 19, {fill: MUTED}));
    for (const [position, {text, look}] of items.entries()) {
      const width = widthOf(text, 21) + 22;
      if (x + width > left + (index + 1) * room - 40) {
        parts.push(label(x, y, `+${items.length - position}`, 19, {fill: MUTED}));
        break;
      }
      parts.push(
          svg('g', {'data-item': text},
              objectShape({x, y: y - 17, width, height: 34}, LOOKS[look] ? look : 'garbage', text, 19, 6)));
      x += width + 5;
    }
    return svg('g', {'data-list': name}, parts);
  });
}

/**
 * It explains what some step shows, and nothing else.
 * @param {Declaration[]} declared @param {Frame[]} frames
 */
function scenarioLegend(declared, frames) {
  const objects = new Set(frames.flatMap((frame) => Object.values(frame.objects)));
  const looks = new Set([...objects].map(lookOf));
  const meanings = {white: 'not reached', grey: 'queued', black: 'scanned', garbage: 'found dead', lost: 'lost'};
  /** @type {Parameters<legend>[0]} */
  const entries =
      Object.entries(meanings).filter(([look]) => looks.has(look)).map(([look, text]) => ({text, ...LOOKS[look]}));
  if (frames.some((frame) => declared.some(({name}, id) => !name && isInMemory(frame.objects[id])))) {
    entries.unshift({text: 'short-lived', fill: mix([LOOKS.none.fill, 0.55]), stroke: mix([LOOKS.none.stroke, 0.55])});
  }
  if ([...objects].some(({from}) => from !== undefined))
    entries.push({text: 'forwarding pointer', fill: '#fff3e6', stroke: ACCENT});
  if (frames.some(({free}) => free.length))
    entries.push({text: 'free list', fill: '#ffffff', stroke: GREEN, dashed: true});
  if (frames.some(({cards}) => cards.length)) entries.push({text: 'dirty card', fill: RED});
  if (frames.some(({remembered}) => remembered.length)) entries.push({text: 'remembered', fill: PURPLE});
  return entries;
}

/** @param {Scenario} scenario @returns {Show} */
function scenarioShow({objects, commands, sides}) {
  const frames = sides.map((side) => completeFrames(side.frames));
  const all = frames.flat();
  const hasLists = all.some((frame) => Object.keys(frame.queues).length || frame.remembered.length);
  const chosen = sides.map(({heap}, side) => chooseRows(objects, frames[side], heap, sides.length === 1));
  const parts =
      sides.map((_, side) => placeParts(side, sides.length, hasLists, maximum(chosen.map(({rows}) => rows.length))));
  const graph = layOutGraph(objects, all, parts[0].graph);
  const memories = chosen.map((rows, side) => layOutMemory(rows, parts[side].memory));
  const hasCards = frames.map((own) => own.some(({cards}) => cards.length));
  const entries = scenarioLegend(objects, all);

  const drawSide = (/** @type {Frame} */ frame, /** @type {number} */ side) => {
    const {left, right, lists} = parts[side];
    const upper = frame.inspected ? drawWords(objects, frame, parts[side].graph) :
                                    [drawGraph(objects, frame, graph, parts[side].graph)];
    const divider = side === 0 ? [] : [svg('path', {d: 'M800,10 V582', stroke: RULE})];
    return svg('g', {'data-side': side}, [
      ...divider, ...drawHeading(sides[side].label, frame, left, right), ...upper,
      drawMemory(objects, frame, memories[side], hasCards[side], side), ...drawLists(objects, frame, left, right, lists)
    ]);
  };

  const current = frames.map((own) => own[0]);
  const steps = commands.flatMap(({role}, command) => {
    const own = frames.map((side) => side.slice(1).filter((frame) => frame.command === command));
    return range(role === 'do' ? maximum(own.map(({length}) => length)) : 1).map((index) => {
      const shown = own.map((side, which) => (current[which] = side[index] || current[which]));
      const sentences =
          shown.map(({sentence, fault, reasons}, side) => ({
                      text: sentence && (fault || shown[side].command === command) ? sentence : 'Nothing happens here.',
                      style: fault         ? 'fault' :
                          own[side][index] ? '' :
                                             'waiting',
                      detail: reasons && `The collector says: ${reasons[0]}`,
                    }));
      const leader = shown[Math.max(own.findIndex((side) => side[index]), 0)];
      return {command, ...phaseOf(leader), sentences, draw: () => [...shown.map(drawSide), legend(entries)]};
    });
  });

  /** @param {number} question */
  function choices(question) {
    const {measure} = commands[question];
    if (measure === 'fits') return ['yes', 'no'];
    if (measure === 'space')
      return [...new Set(all.flatMap(({areas}) => areas.filter(({kind}) => kind !== 0).map(({name}) => name))), 'none'];
    const end = commands.findIndex(({role}, index) => index > question && role === 'check');
    const meanwhile = all.filter(({command}) => command >= question && command <= end);
    const isOffered = (/** @type {number} */ id) =>
        meanwhile.some(({objects: states}) => states[id] && states[id].life === 'alive') &&
        (measure !== 'cleared' || objects[id].referent !== null);
    return objects.filter(({name}, id) => name && isOffered(id)).map(({name}) => name);
  }

  return {steps, sides, choices};
}
