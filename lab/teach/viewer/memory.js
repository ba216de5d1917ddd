// The heap in address order and to scale, wrapped into rows like text.

const ADDRESS_ROOM = 62;
const CARD_BYTES = 512;

/**
 * The whole heap if it is wanted and its objects can then be told apart, and otherwise the rows that ever hold one.
 * @param {Declaration[]} objects @param {Frame[]} frames @param {number} heapBytes @param {boolean} wantsWhole
 */
function chooseRows(objects, frames, heapBytes, wantsWhole) {
  const sizes = objects.filter(({name}) => name).map(({bytes}) => bytes).sort((a, b) => a - b);
  const typical = sizes[Math.floor(sizes.length / 2)] || heapBytes / 64;
  const states = new Map(frames.flatMap((frame) => Object.entries(frame.objects).map(([id, state]) => [state, +id])));
  const extents =
      [...states].filter(([state]) => isInMemory(state)).map(([{place}, id]) => ({place, bytes: objects[id].bytes}));
  const usedRows = (/** @type {number} */ rowBytes) => {
    const rows = extents.flatMap(({place, bytes}) => {
      const first = Math.floor(place / rowBytes);
      return range(Math.ceil((place + bytes) / rowBytes) - first).map((row) => first + row);
    });
    return [...new Set(rows.length ? rows : [0])].sort((a, b) => a - b);
  };
  let rowBytes = 2 ** Math.ceil(Math.log2(heapBytes / 4));
  if (rowBytes <= 32 * typical)
    return {rowBytes, rows: wantsWhole ? range(Math.ceil(heapBytes / rowBytes)) : usedRows(rowBytes)};
  const mostRows = wantsWhole ? 8 : 4;
  rowBytes = 2 ** Math.floor(Math.log2(Math.max(16 * typical, maximum(sizes) / mostRows)));
  while (usedRows(rowBytes).length > mostRows) rowBytes *= 2;
  return {rowBytes, rows: usedRows(rowBytes)};
}

/** @param {ReturnType<chooseRows>} chosen @param {Box} box */
function layOutMemory({rowBytes, rows}, box) {
  const width = box.width - ADDRESS_ROOM;
  const pitch = Math.min(box.height / rows.length, 124);
  const top = box.y + (box.height - pitch * rows.length) / 2;
  const heading = pitch > 80 ? 28 : 19;
  const height = pitch - heading - (pitch > 80 ? 24 : 11);
  return {
    textSize: pitch > 80 ? 19 : 15,
    rows: rows.map(
        (row, index) => ({place: row * rowBytes, x: box.x + ADDRESS_ROOM, y: top + index * pitch + heading, height})),
    /**
     * The pieces of an extent, one in each row.
     * @param {Extent} extent
     */
    boxes({place, bytes}) {
      return this.rows.flatMap((row) => {
        const [begin, end] = [Math.max(place, row.place), Math.min(place + bytes, row.place + rowBytes)];
        return begin < end ? [{
          x: row.x + (begin - row.place) / rowBytes * width,
          y: row.y,
          width: (end - begin) / rowBytes * width,
          height
        }] :
                             [];
      });
    },
  };
}

/** @typedef {ReturnType<layOutMemory>} MemoryLayout */

/** @param {Box} box @param {number} margin */
function inset({x, y, width, height}, margin) {
  const side = width > 12 ? 1.5 : 0;
  return {x: x + side, y: y + margin, width: width - 2 * side, height: height - 2 * margin};
}

/** @param {Area} area @param {MemoryLayout} layout */
function drawArea(area, layout) {
  const {colour} = KINDS[area.kind];
  const hasCells = area.cell > 0 && area.cell < area.bytes;
  const name = hasCells ? `${formatBytes(area.cell)} cells${area.unswept ? ', unswept' : ''}` : area.name;
  const parts = layout.boxes(area).flatMap((box, index) => {
    const size = Math.min(layout.textSize, (box.width - 10) / widthOf(name, 1));
    const style = index === 0 && area.kind !== 0 ? BOLD : {fill: MUTED};
    return [
      rect(box, {fill: mix([colour, 0.13]), stroke: mix([colour, 0.8]), 'stroke-width': 1.5}),
      ...(size >= 10 ? [label(box.x + 2, box.y - layout.textSize * 0.62, name, size, style)] : [])
    ];
  });
  if (area.cell === 0) {
    parts.push(
        ...layout.boxes({place: area.place, bytes: area.used}).map((box) => rect(box, {fill: colour, opacity: 0.25})));
  }
  return svg('g', {'data-area': area.name}, parts);
}

/**
 * Each free cell, and an arrow to the next of its list.
 * @param {Frame} frame @param {MemoryLayout} layout
 */
function drawFreeLists(frame, layout) {
  return frame.free.flatMap((cell, index) => layout.boxes(cell).map((box) => {
    const parts =
        [rect(inset(box, 5), {rx: 4, fill: '#ffffff', stroke: GREEN, 'stroke-width': 1.5, 'stroke-dasharray': '4 3'})];
    if (box.width > 34)
      parts.push(label(box.x + box.width / 2, box.y + box.height / 2, 'free', 14, {...CENTRED, fill: GREEN}));
    const next = frame.free[index + 1];
    const [to] = next && next.bytes === cell.bytes && box.width > 24 ? layout.boxes(next) : [];
    if (to) {
      const [a, b] = [
        {x: box.x + box.width * 0.65, y: box.y + box.height - 5}, {x: to.x + to.width * 0.35, y: to.y + to.height - 5}
      ];
      parts.push(arrow(a, beside(a, b, -30), b, GREEN, {width: 1.5}));
    }
    return svg('g', {'data-free': cell.place}, parts);
  }));
}

/**
 * A strip under the old generation.
 * @param {Frame} frame @param {MemoryLayout} layout
 */
function drawCards(frame, layout) {
  const strip = (/** @type {Extent} */ card, /** @type {Record<string, string | number>} */ style) =>
      layout.boxes(card).map(
          (box) => rect(
              {...box, y: box.y + box.height + 2, height: layout.textSize > 15 ? 14 : 8}, {stroke: RULE, ...style}));
  const clean =
      frame.areas.filter((area) => KINDS[area.kind].name === 'old' && area.bytes <= 256 * CARD_BYTES)
          .flatMap(
              (area) => range(area.bytes / CARD_BYTES)
                            .flatMap(
                                (card) => strip(
                                    {place: area.place + card * CARD_BYTES, bytes: CARD_BYTES}, {fill: '#ffffff'})));
  return [
    ...clean, ...frame.takenCards.flatMap((card) => strip(card, {fill: mix([RED, 0.35])})),
    ...frame.cards.flatMap((card) => strip(card, {fill: RED, 'data-card': card.place}))
  ];
}

/** @param {Frame} frame @param {MemoryLayout} layout */
function drawBuffers(frame, layout) {
  return frame.buffers.flatMap(
      ([thread, extent]) => layout.boxes(extent).map(
          ({x, y, width, height}) => svg('g', {'data-buffer': thread}, [
            svg('path', {
              d: `M${x + 2},${y + height + 2} v6 h${width - 4} v-6`,
              fill: 'none',
              stroke: PURPLE,
              'stroke-width': 2.5
            }),
            label(x + width / 2, y + height + 19, `thread ${thread}'s buffer`, 16, {...CENTRED, fill: PURPLE}),
          ])));
}

/**
 * An arrow from one place in memory to another.
 * @param {Box | undefined} from @param {Box | undefined} to @param {string} colour @param {Parameters<arrow>[4]} style
 */
function pointer(from, to, colour, style) {
  if (!from || !to) return [];
  const end = (/** @type {Box} */ box, /** @type {boolean} */ below) =>
      ({x: box.x + box.width / 2, y: box.y + (below ? box.height - 5 : 5)});
  const [a, b] = [end(from, to.y >= from.y), end(to, to.y <= from.y)];
  return [arrow(a, from.y === to.y ? {x: (a.x + b.x) / 2, y: a.y + 44} : beside(a, b, 0), b, colour, style)];
}

/**
 * @param {Declaration[]} objects @param {Frame} frame @param {MemoryLayout} layout @param {boolean} hasCards
 * @param {number} side
 */
function drawMemory(objects, frame, layout, hasCards, side) {
  const boxesAt = (/** @type {number} */ id, /** @type {number} */ place) =>
      layout.boxes({place, bytes: objects[id].bytes});
  /** @type {SVGElement[][]} */
  const [ghosts, blocks, pointers] = [[], [], []];
  objects.forEach(({name}, id) => {
    const object = frame.objects[id];
    if (!isInMemory(object)) return;
    const boxes = boxesAt(id, object.place);
    const isFocus = id === frame.focus;
    const shapes = boxes.flatMap(
        (box) =>
            [...objectShape(inset(box, 5), lookOf(object), name, 24, 4),
             ...(isFocus ? [focusRing(inset(box, 5), 2)] : [])]);
    const data = {'data-block': name, 'data-place': object.place, 'data-key': `${side} ${id}`};
    blocks.push(svg('g', {...data, opacity: name ? undefined : 0.55}, shapes));
    if (object.from !== undefined) {
      const old = boxesAt(id, object.from);
      ghosts.push(...old.flatMap(
          (box) =>
              [rect(inset(box, 5), {rx: 4, fill: '#fff3e6', stroke: ACCENT, 'stroke-width': 1.5}),
               label(
                   box.x + box.width / 2, box.y + box.height / 2, `→${name}`,
                   Math.min(19, box.width / widthOf(`→${name} `, 1)), {...CENTRED, fill: '#b85400'})]));
      pointers.push(...pointer(
          old[0], boxes[0], isFocus ? ACCENT : mix([ACCENT, 0.55]),
          {width: isFocus ? 3.5 : 1.5, data: {'data-forward': name}}));
    }
    if (object.to !== undefined) {
      pointers.push(
          ...pointer(boxes[0], boxesAt(id, object.to)[0], ACCENT, {width: 2, dash: '6 4', data: {'data-plan': name}}));
    }
  });
  const addresses = layout.rows.map(
      ({place, x, y, height}) =>
          label(x - 8, y + height / 2, place % 1024 ? `${place}` : `${place / 1024}K`, 16, {...RIGHT, fill: MUTED}));
  return svg('g', {'data-part': 'memory'}, [
    ...addresses, ...frame.areas.map((area) => drawArea(area, layout)), ...(hasCards ? drawCards(frame, layout) : []),
    ...drawFreeLists(frame, layout), ...drawBuffers(frame, layout), ...ghosts, ...blocks, ...pointers
  ]);
}

/**
 * An object's first words, as they are in memory.
 * @param {Declaration[]} objects @param {Frame} frame @param {Box} box
 */
function drawWords(objects, frame, box) {
  if (!frame.inspected || frame.focus === undefined) return [];
  const {ref, words} = frame.inspected;
  const {name, bytes, referent} = objects[frame.focus];
  const slots = referent === null ? frame.objects[frame.focus].slots : [referent];
  const hex = (/** @type {number} */ number) => `0x${number.toString(16).padStart(8, '0')}`;
  const meaning = (/** @type {number} */ word, /** @type {number} */ index) => {
    if (index === 0) return `header: type ${word >>> 8}, age ${(word >> 4) & 15}, lock bits ${word & 3}`;
    if (index === 1) return `header: identity hash ${word}`;
    const target = slots[index - 2];
    if (target === undefined) return 'other fields, or padding';
    return `slot ${index - 2}: ${
        word === 0 || target === null ? 'null' : `the address of ${objects[target].name}, over 8`}`;
  };
  const pitch = Math.min(46, box.height / (words.length + 1));
  const size = Math.min(21, pitch * 0.7);
  const top = box.y + (box.height - pitch * (words.length + 1)) / 2;
  const rows = words.flatMap((word, index) => {
    const y = top + (index + 1.5) * pitch;
    const fill = index < 2 ? '#ffe7a3' : index - 2 < slots.length ? LOOKS.none.fill : '#f2f5f9';
    return [
      label(box.x + 60, y, `+${4 * index}`, size, {...RIGHT, fill: MUTED}),
      rect({x: box.x + 72, y: y - pitch / 2, width: 160, height: pitch}, {fill, stroke: MUTED}),
      label(box.x + 152, y, hex(word), size, {...CENTRED, 'font-family': MONO}),
      label(box.x + 248, y, meaning(word, index), size)
    ];
  });
  const title = label(box.x + 72, top + pitch * 0.4, `${name}: ${bytes} bytes, referred to as ${hex(ref)}`, size, BOLD);
  return [svg('g', {'data-part': 'words'}, [title, ...rows])];
}
