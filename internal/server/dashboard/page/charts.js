// The panels that are drawn: Where's map, the gain and the head.

import {$, blank, circle, clamp, count, fill, line, say, signed, stroke, write} from './draw.js';

const ramp = [[27, 34, 62], [48, 84, 141], [33, 145, 140], [122, 209, 81], [253, 231, 37]];

function heat(share) {
  const at = clamp(share, 0, 0.999) * (ramp.length - 1), [low, high] = ramp.slice(Math.floor(at));
  return `rgb(${low.map((level, i) => Math.round(level + at % 1 * (high[i] - level)))})`;
}

export function where({meaning, edges, azimuths, angles, cells}) {
  const linear = meaning === 'accuracy';
  say($('where-meaning'), linear ? 'Accuracy after each saccade' : 'Where a target may be');
  const {pen, width} = blank($('where'));
  const middle = width / 2, zoom = middle / edges.at(-1), half = Math.PI / azimuths;
  cells.forEach((value, cell) => {
    // Azimuths start straight down and turn towards the right.
    const ring = Math.floor(cell / azimuths), angle = Math.PI / 2 - angles[ring] - 2 * half * (cell % azimuths);
    pen.beginPath();
    pen.arc(middle, middle, zoom * edges[ring + 1], angle - half, angle + half);
    pen.arc(middle, middle, zoom * edges[ring], angle + half, angle - half, true);
    pen.fillStyle = heat(linear ? value : Math.cbrt(value)); // small chances matter too
    pen.fill();
    stroke(pen, 'card', 0.5);
  });
}

const endings = {gain: 'Too low', budget: 'Budget spent', exhausted: 'Nowhere left'};

export function gain({steps, saccades, cost, stop}) {
  say($('gain-text'), stop ? `${endings[stop]} after ${count(saccades, 'saccade')}` : 'Of the next saccade, in nats');
  const {pen, width, height} = blank($('gain'));
  // Linear about 0 and logarithmic beyond, since gains span four decades and both signs.
  const squash = value => Math.asinh(value / 0.002);
  const gains = steps.map(step => step.gain).filter(value => value !== null);
  const [low, high] = [Math.min(0, ...gains), Math.max(2, cost, ...gains)].map(squash);
  const left = 32, level = value => height - 8 - (height - 16) * (squash(value) - low) / (high - low);
  const across = (value, ...style) => {
    line(pen, [{x: left, y: level(value)}, {x: width, y: level(value)}]);
    stroke(pen, ...style);
  };
  for (const tick of [-1, -0.1, 0, 0.01, 0.1, 1].filter(tick => squash(tick) >= low)) {
    across(tick, 'line', 1);
    write(pen, String(tick).replace('-', '−'), left - 6, level(tick), 'dim', 'right');
  }
  across(cost, 'danger', 1.5, [5, 4]);
  const pitch = (width - left - 16) / Math.max(steps.length - 1, 4);
  const points = steps.flatMap((step, i) => step.gain === null ? [] : {x: left + 8 + i * pitch, y: level(step.gain), gain: step.gain});
  line(pen, points);
  stroke(pen, 'path', 1.5);
  for (const point of pitch > 6 ? points : points.slice(-1)) {
    circle(pen, point, 3.5);
    fill(pen, point.gain > cost ? 'path' : 'danger');
  }
  write(pen, 'stop line', ...steps.length > 3 ? [left + 4, level(cost) - 9, 'danger', 'left'] : [width, level(cost) - 9, 'danger', 'right']);
}

const releases = {releasing: 'being released', unreleased: 'NOT released'};

export function head({head, servos, targets}) {
  $('head-card').hidden = !head;
  if (!head) return;
  say($('head-text'), `Pan ${signed(head.pan, 1)}°, tilt ${signed(head.tilt, 1)}°, ${releases[servos] ?? (head.driven ? 'driven' : 'released')}`);
  const {pen, width, height} = blank($('head'));
  const [left, right] = head.pan_limits, [down, up] = head.tilt_limits, [wide, tall] = head.view;
  const zoom = Math.min((width - 80) / (right - left + wide), (height - 2) / (up - down + tall / 2));
  const place = ({pan, tilt}) => ({x: width / 2 + zoom * (pan - (left + right) / 2), y: height / 2 - zoom * (tilt - (up + down) / 2)});
  const area = (middle, across, high) => {
    pen.beginPath();
    pen.roundRect(middle.x - zoom * across / 2, middle.y - zoom * high / 2, zoom * across, zoom * high, 3);
  };
  area({x: width / 2, y: height / 2}, right - left, up - down);
  fill(pen, 'raised');
  line(pen, [place({pan: left, tilt: 0}), place({pan: right, tilt: 0})]);
  stroke(pen, 'dim', 0.5);
  line(pen, [place({pan: 0, tilt: down}), place({pan: 0, tilt: up})]);
  stroke(pen, 'dim', 0.5);
  const [from, to] = [left - wide / 2, right + wide / 2].map(pan => place({pan, tilt: 0}));
  write(pen, `${signed(left, 0)}°`, from.x - 5, from.y, 'dim', 'right');
  write(pen, `${signed(right, 0)}°`, to.x + 5, to.y, 'dim', 'left');
  area(place(head), wide, tall);
  stroke(pen, head.driven ? 'eye' : 'dim', 1.5);
  for (const target of targets) {
    circle(pen, place(target), 3.5);
    fill(pen, 'target');
  }
}
