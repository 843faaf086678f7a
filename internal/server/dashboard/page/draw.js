// What the parts of the page share. Text from the rig only ever goes into textContent.

export const $ = id => document.getElementById(id);

const theme = getComputedStyle(document.documentElement);
export const colour = name => theme.getPropertyValue(`--${name}`);
export const font = (size, weight = 400) => `${weight} ${size}px ${theme.fontFamily}`;

// say leaves text that has not changed alone, or a screen reader would repeat it.
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// notify shows an element only while it has something to say.
export function notify(element, text) {
  say(element, text);
  element.hidden = !text;
}

export function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), {className});
  element.append(...children);
  return element;
}

// blank clears a canvas, and returns its pen and size in CSS pixels.
export function blank(canvas) {
  const {clientWidth: width, clientHeight: height} = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext('2d');
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineJoin = pen.lineCap = 'round';
  return {pen, width, height};
}

export function line(pen, points) {
  pen.beginPath();
  points.forEach(({x, y}) => pen.lineTo(x, y));
}

export function circle(pen, {x, y}, radius) {
  pen.beginPath();
  pen.arc(x, y, Math.max(radius, 0), 0, 2 * Math.PI);
}

export function stroke(pen, tone, width, dashes = []) {
  Object.assign(pen, {strokeStyle: colour(tone), lineWidth: width});
  pen.setLineDash(dashes);
  pen.stroke();
}

export function fill(pen, tone) {
  pen.fillStyle = colour(tone);
  pen.fill();
}

export function write(pen, text, x, y, tone, textAlign) {
  Object.assign(pen, {font: font(11), fillStyle: colour(tone), textAlign, textBaseline: 'middle'});
  pen.fillText(text, x, y);
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const percent = share => `${Number((100 * share).toFixed(share > 0.99 ? 1 : 0))}%`;
export const millis = micros => `${(micros / 1000).toFixed(micros < 9995 ? 2 : 1)} ms`;
export const signed = (value, decimals) => (value < 0 ? '−' : '+') + Math.abs(value).toFixed(decimals);
export const count = (n, noun) => `${n} ${noun}${n === 1 ? '' : 's'}`;
