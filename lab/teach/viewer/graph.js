// The object graph. An object keeps its place through the whole scenario, so that the eye can follow it.

const NODE = {
  width: 66,
  height: 50
};
const PITCH = {
  x: 124,
  y: 78
};
/** The room on the left of a tree, for the tag of a root. */
const ROOT_ROOM = 62;

/** @param {Declaration} declared @param {ObjectState} object */
function referentOf(declared, object) {
  return object.notified && declared.strength !== 'final' ? null : declared.referent;
}

/**
 * Each object hangs from the first that ever refers to it, unless that closes a cycle or a root always holds it.
 * @param {Declaration[]} objects @param {Frame[]} frames
 */
function findTrees(objects, frames) {
  /** @type {Map<number, number>} */
  const parents = new Map();
  const named =
      range(objects.length).filter((id) => objects[id].name && frames.some((frame) => isInMemory(frame.objects[id])));
  const loose =
      new Set(named.filter((id) => frames.some((frame) => isInMemory(frame.objects[id]) && !frame.objects[id].root)));
  /** @type {(id: number) => number} */
  const topOf = (id) => (parents.has(id) ? topOf(Number(parents.get(id))) : id);
  for (const frame of frames) {
    for (const id of named.filter((holder) => isInMemory(frame.objects[holder]))) {
      for (const target of [...frame.objects[id].slots, objects[id].referent]) {
        if (target !== null && loose.has(target) && !parents.has(target) && topOf(id) !== target)
          parents.set(target, id);
      }
    }
  }
  return named.filter((id) => !parents.has(id)).map((top) => {
    /** @type {Map<number, Point>} */
    const places = new Map();
    let leaves = 0;
    /** @type {(id: number, depth: number) => number} */
    const place = (id, depth) => {
      const rows = named.filter((child) => parents.get(child) === id).map((child) => place(child, depth + 1));
      const row = rows.length ? (rows[0] + rows[rows.length - 1]) / 2 : leaves++;
      places.set(id, {x: ROOT_ROOM + (depth + 0.4) * PITCH.x, y: (row + 0.5) * PITCH.y});
      return row;
    };
    place(top, 0);
    return {places, width: maximum([...places.values()].map(({x}) => x)) + PITCH.x * 0.45, height: leaves * PITCH.y};
  });
}

/**
 * Stacks the trees in columns, of the height that lets them be drawn largest.
 * @param {Declaration[]} objects @param {Frame[]} frames @param {{width: number, height: number}} room
 */
function layOutGraph(objects, frames, room) {
  const trees = findTrees(objects, frames);
  const pack = (/** @type {number} */ limit) => {
    /** @type {Map<number, Point>} */
    const places = new Map();
    let [x, y, width, height] = [0, 0, 1, 1];
    for (const tree of trees) {
      if (y > 0 && y + tree.height > limit) [x, y] = [width, 0];
      for (const [id, place] of tree.places) places.set(id, {x: x + place.x, y: y + place.y});
      y += tree.height;
      [width, height] = [Math.max(width, x + tree.width), Math.max(height, y)];
    }
    return {places, width, height, scale: Math.min(room.width / width, room.height / height, 1.45)};
  };
  const rows = trees.reduce((sum, tree) => sum + tree.height / PITCH.y, 1);
  return range(rows)
      .map((row) => pack((row + 1) * PITCH.y))
      .reduce((best, next) => (next.scale >= best.scale ? next : best));
}

/**
 * Where the line from a node's centre to `toward` leaves it.
 * @param {Point} centre @param {Point} toward
 */
function rim(centre, toward) {
  const [dx, dy] = [toward.x - centre.x, toward.y - centre.y];
  const share = Math.min((NODE.width / 2 + 3) / Math.abs(dx), (NODE.height / 2 + 3) / Math.abs(dy));
  return {x: centre.x + dx * share, y: centre.y + dy * share};
}

/**
 * The least bend that keeps an edge clear of the other nodes.
 * @param {Point} a @param {Point} b @param {Point[]} others @param {boolean} mustBend
 */
function findBend(a, b, others, mustBend) {
  const isClear = (/** @type {number} */ bend) => range(19).every((index) => {
    const via = beside(a, b, bend);
    const t = (index + 1) / 20;
    const along = (/** @type {"x" | "y"} */ axis) =>
        (1 - t) ** 2 * a[axis] + 2 * t * (1 - t) * via[axis] + t * t * b[axis];
    return others.every(
        ({x, y}) => Math.abs(x - along('x')) > NODE.width / 2 + 4 || Math.abs(y - along('y')) > NODE.height / 2 + 4);
  });
  const bends = mustBend ? [26, 80, 120] : [0, 40, -40, 80, -80, 120, -120];
  return bends.find(isClear) || (mustBend ? 26 : 0);
}

/** @param {Declaration[]} objects @param {Frame} frame @param {Map<number, Point>} places */
function drawEdges(objects, frame, places) {
  const shown = [...places].filter(([id]) => isInMemory(frame.objects[id]));
  return shown.flatMap(([id, a]) => {
    const object = frame.objects[id];
    const referent = referentOf(objects[id], object);
    return shown.filter(([target]) => target === referent || object.slots.includes(target)).map(([target, b]) => {
      const isRemembered = frame.remembered.some((entry) => entry.holder === id && entry.target === target);
      const colour = object.life === 'garbage'  ? RULE :
          frame.objects[target].life === 'lost' ? RED :
          isRemembered                          ? PURPLE :
                                                  INK;
      const style = {
        dash: target === referent ? '6 5' : undefined,
        data: {'data-edge': `${objects[id].name} ${objects[target].name}`}
      };
      if (target === id) {
        const top = a.y - NODE.height / 2;
        return arrow({x: a.x - 24, y: top}, {x: a.x - 12, y: top - 46}, {x: a.x, y: top}, colour, style);
      }
      const others = shown.filter(([other]) => other !== id && other !== target).map(([, place]) => place);
      const via = beside(a, b, findBend(a, b, others, frame.objects[target].slots.includes(id)));
      return arrow(rim(a, via), via, rim(b, via), colour, style);
    });
  });
}

/** @param {Point} centre @param {string} text @param {string} fill */
function badge(centre, text, fill) {
  const width = widthOf(text, 14) + 12;
  return [
    rect({x: centre.x - width / 2, y: centre.y - 9, width, height: 18}, {rx: 9, fill, stroke: '#ffffff'}),
    label(centre.x, centre.y, text, 13, {...CENTRED, ...BOLD, fill: '#ffffff'})
  ];
}

/** @param {Declaration} declared @param {ObjectState} object @param {Point} centre @param {boolean} isFocus */
function drawNode(declared, object, {x, y}, isFocus) {
  const box = {x: x - NODE.width / 2, y: y - NODE.height / 2, ...NODE};
  const rounding = declared.strength === 'strong' ? 10 : NODE.height / 2;
  const parts = objectShape(box, lookOf(object), declared.name, 26, rounding);
  if (isFocus) parts.unshift(focusRing(box, rounding));
  if (object.root) {
    const tip = box.x - 3;
    parts.push(
        svg('path', {d: `M${tip},${y} l-12,-11 h-40 v22 h40 z`, fill: GREEN}),
        label(tip - 30, y, 'root', 14, {...CENTRED, ...BOLD, fill: '#ffffff'}));
  }
  const figure = object.count !== undefined ? `count ${object.count}` : object.age > 0 ? `age ${object.age}` : '';
  if (figure && object.life === 'alive') parts.push(...badge({x: x + 10, y: box.y - 2}, figure, '#9a5b00'));
  const fate = !object.notified ? '' : declared.strength === 'final' ? ', due' : ', cleared';
  if (declared.strength !== 'strong')
    parts.push(...badge({x, y: y + NODE.height / 2 + 2}, declared.strength + fate, PURPLE));
  return svg('g', {'data-node': declared.name, 'data-look': lookOf(object)}, parts);
}

/** @param {Declaration[]} objects @param {Frame} frame @param {ReturnType<layOutGraph>} layout @param {Box} box */
function drawGraph(objects, frame, {places, width, height, scale}, box) {
  const nodes = [...places]
                    .filter(([id]) => isInMemory(frame.objects[id]))
                    .map(([id, place]) => drawNode(objects[id], frame.objects[id], place, id === frame.focus));
  const [x, y] = [box.x + (box.width - width * scale) / 2, box.y + (box.height - height * scale) / 2];
  return svg(
      'g', {'data-part': 'graph', transform: `translate(${x} ${y}) scale(${scale})`},
      [...drawEdges(objects, frame, places), ...nodes]);
}
