// The picture with the gaze drawn over it, and pointing at it by mouse, finger or keys.

import {$, blank, circle, clamp, colour, fill, font, line, stroke} from './draw.js';

const canvas = $('stage');
const arrows = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};

let picture, bitmap;
let fit = {zoom: 1, left: 0, top: 0};
let cursor; // of the keys, in the picture's pixels
let flash; // the last place that was pointed at
let tool = {};

// use sets what pointing does. A tool has look({x, y, frame}), or boxed(box) to draw a box.
export function use(next) {
  tool = {...next};
  canvas.classList.toggle('aims', Boolean(tool.look || tool.boxed));
  canvas.classList.toggle('draws', Boolean(tool.boxed));
  paint();
}

export function show(nextPicture, nextBitmap) {
  bitmap?.close();
  [picture, bitmap] = [nextPicture, nextBitmap];
  $('frame').style.setProperty('--shape', picture.width / picture.height);
  paint();
}

const onScreen = ({x, y}) => ({x: fit.left + x * fit.zoom, y: fit.top + y * fit.zoom});
const inside = ({x, y}) => ({x: clamp(x, 0, picture.width), y: clamp(y, 0, picture.height)});
const under = event => ({x: (event.offsetX - fit.left) / fit.zoom, y: (event.offsetY - fit.top) / fit.zoom});

function paint() {
  if (!picture) return;
  const {pen, width, height} = blank(canvas);
  const zoom = Math.min(width / picture.width, height / picture.height);
  fit = {zoom, left: (width - zoom * picture.width) / 2, top: (height - zoom * picture.height) / 2};
  const area = [fit.left, fit.top, zoom * picture.width, zoom * picture.height];
  pen.roundRect(...area, 8);
  pen.clip();
  pen.imageSmoothingEnabled = zoom < 2.5;
  pen.drawImage(bitmap, ...area);
  if (tool.boxed) {
    paintBox(pen, area);
  } else {
    Object.assign(pen, {shadowColor: '#000', shadowBlur: 3 * devicePixelRatio}); // to stand out on any scene
    paintSearch(pen);
  }
  const pointed = [canvas.matches(':focus') && cursor, flash].filter(Boolean);
  pointed.forEach(point => paintCross(pen, onScreen(point)));
}

function around(pen, place, width, height) {
  const {x, y} = onScreen(place);
  const box = [x - width * fit.zoom / 2, y - height * fit.zoom / 2, width * fit.zoom, height * fit.zoom];
  pen.beginPath();
  pen.roundRect(...box, 3);
  return box;
}

function paintSearch(pen) {
  for (const site of picture.belief?.sites.filter(site => site.chance > 0.02) ?? []) {
    pen.globalAlpha = 0.35 + 0.65 * site.chance;
    circle(pen, onScreen(site), 0.5 * site.size * fit.zoom);
    if (picture.targets.length === 0) stroke(pen, 'site', 2);
  }
  pen.globalAlpha = 1;
  if (picture.glimpse) {
    const {gaze, fovea_size: side, retina_size: reach} = picture.glimpse;
    around(pen, gaze, side, side);
    stroke(pen, 'eye', 2);
    circle(pen, onScreen(gaze), reach * fit.zoom / 2);
    stroke(pen, 'eye', 1.5, [3, 6]);
  }
  picture.targets.forEach(target => paintTarget(pen, target));
  paintPath(pen);
}

function paintPath(pen) {
  const path = picture.path.map(onScreen);
  path.forEach((point, i) => {
    pen.globalAlpha = 1 - 0.8 * (path.length - 1 - i) / Math.max(path.length, 8);
    line(pen, path.slice(Math.max(i - 1, 0), i + 1));
    stroke(pen, 'path', 2);
    circle(pen, point, 3.5);
    fill(pen, 'path');
  });
  pen.globalAlpha = 1;
  if (picture.next && path.length > 0) {
    line(pen, [path.at(-1), onScreen(picture.next)]);
    stroke(pen, 'path', 2.5, [3, 6]);
    circle(pen, onScreen(picture.next), 6);
    stroke(pen, 'path', 2);
  }
}

function paintTarget(pen, target) {
  pen.save();
  const [left, top] = around(pen, target, 1.2 * (target.width ?? 0.8 * target.size), 1.2 * target.size);
  stroke(pen, 'target', 2.5);
  Object.assign(pen, {font: font(13, 700), textBaseline: 'middle'});
  const width = pen.measureText(target.label).width + 12;
  const x = Math.max(Math.min(left - 1, fit.left + picture.width * fit.zoom - width), fit.left), y = Math.max(top - 21, fit.top);
  pen.beginPath();
  pen.roundRect(x, y, width, 19, 4);
  fill(pen, 'target');
  Object.assign(pen, {fillStyle: colour('ground'), shadowBlur: 0});
  pen.fillText(target.label, x + 6, y + 10);
  pen.restore();
}

function box() {
  const [a, b] = [tool.from, tool.to].map(({x, y}) => ({x: Math.round(x), y: Math.round(y)}));
  return {x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), width: Math.abs(a.x - b.x), height: Math.abs(a.y - b.y)};
}

function paintBox(pen, area) {
  if (!tool.from) return;
  const {x, y, width, height} = box();
  around(pen, {x: x + width / 2, y: y + height / 2}, width, height);
  stroke(pen, 'target', 4);
  pen.rect(...area);
  pen.fillStyle = '#0009';
  pen.fill('evenodd');
}

function paintCross(pen, {x, y}) {
  for (const [tone, width] of [['ground', 4], ['text', 2]]) {
    for (const [dx, dy] of Object.values(arrows)) {
      line(pen, [{x: x + 5 * dx, y: y + 5 * dy}, {x: x + 14 * dx, y: y + 14 * dy}]);
      stroke(pen, tone, width);
    }
  }
}

function look(point) {
  tool.look?.({...point, frame: picture.frame}); // the head may have turned since that frame
  flash = tool.look && point;
  setTimeout(() => {
    if (flash === point) flash = null;
    paint();
  }, 600);
}

// corner begins a box, or finishes the one that is begun.
function corner(point) {
  tool.open = !tool.open;
  tool.to = point;
  if (tool.open) tool.from = point;
  tool.boxed(tool.open ? null : box());
}

// listen passes on events once there is a picture, and shows what they did.
function listen(type, handle) {
  canvas.addEventListener(type, event => picture && handle(event) !== false && paint());
}

listen('click', event => {
  const point = under(event), {x, y} = inside(point);
  if (x === point.x && y === point.y) look(point);
});
listen('pointerdown', event => {
  cursor = null;
  if (!tool.boxed || event.button !== 0) return;
  canvas.setPointerCapture(event.pointerId);
  tool.open = false;
  corner(inside(under(event)));
});
listen('pointermove', event => {
  if (!tool.open || !event.buttons) return false;
  tool.to = inside(under(event));
});
listen('pointerup', event => {
  if (tool.open) corner(inside(under(event)));
});
listen('keydown', event => {
  const way = arrows[event.key];
  if (!way && event.key !== 'Enter' && event.key !== ' ') return false;
  event.preventDefault();
  cursor ??= {x: picture.width / 2, y: picture.height / 2};
  if (way) {
    const stride = event.shiftKey ? 1 : Math.round(picture.width / 40);
    cursor = inside({x: cursor.x + stride * way[0], y: cursor.y + stride * way[1]});
    if (tool.open) tool.to = cursor;
  } else {
    (tool.boxed ? corner : look)(cursor);
  }
});
listen('focus', () => {
  if (canvas.matches(':focus-visible')) cursor ??= {x: picture.width / 2, y: picture.height / 2};
});
listen('blur', () => {});
new ResizeObserver(paint).observe(canvas);
