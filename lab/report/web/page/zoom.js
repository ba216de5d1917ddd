// Zooms into the timeline, by dragging across it or with buttons.

/**
 * @param {number} from Shares of what is shown now.
 * @param {number} to
 */
function zoomTo(from, to) {
  const [start, end] = chosen.zoom;
  const length = Math.min(Math.max((to - from) * (end - start), 1e-7), 1);
  const left = Math.min(Math.max(start + from * (end - start), 0), 1 - length);
  chosen.zoom = [left, left + length];
  drawFigures();
}

function resetZoom() {
  chosen.zoom = [0, 1];
  drawFigures();
}

function zoomButtons() {
  /** @type {[string, () => void][]} */
  const actions = [
    ['Zoom in', () => zoomTo(0.25, 0.75)], ['Zoom out', () => zoomTo(-0.5, 1.5)], ['Earlier', () => zoomTo(-0.5, 0.5)],
    ['Later', () => zoomTo(0.5, 1.5)], ['Whole run', resetZoom]
  ];
  const buttons = actions.map(([text, onclick]) => make('button', {type: 'button', onclick}, text));
  return make('p', {className: 'zoom'}, ...buttons, make('span', {className: 'aside'}, 'Or drag across a panel.'));
}

/** @param {HTMLElement} picture */
function listenToDrags(picture) {
  const LEAST_DRAG = 8;
  picture.classList.add('zooms');
  picture.ondblclick = resetZoom;
  picture.onpointerdown = (down) => {
    const svg = /** @type {Element} */ (down.target).closest('svg');
    if (!svg || down.button !== 0) return;
    const start = pointIn(svg, down);
    const frame = drawings.get(svg)?.frames.find(
        (box) => start.x >= box.left && start.x <= box.right && start.y >= box.top && start.y <= box.bottom);
    if (!frame) return;
    const band = picture.appendChild(make('div', {className: 'band'}));
    /** @param {PointerEvent} event */
    const spanTo = (event) => spanOf([start.x, Math.min(Math.max(pointIn(svg, event).x, frame.left), frame.right)]);
    svg.setPointerCapture(down.pointerId);
    svg.onpointermove = (event) => {
      const [left, right] = spanTo(event);
      band.style.cssText =
          `left: ${left}px; width: ${right - left}px; top: ${frame.top}px; height: ${frame.bottom - frame.top}px`;
    };
    svg.onpointerup = svg.onpointercancel = (event) => {
      band.remove();
      svg.onpointermove = svg.onpointerup = svg.onpointercancel = null;
      const [left, right] = spanTo(event);
      const share = (/** @type {number} */ x) => (x - frame.left) / (frame.right - frame.left);
      if (event.type === 'pointerup' && right - left >= LEAST_DRAG) zoomTo(share(left), share(right));
    };
  };
}
