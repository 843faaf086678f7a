// The keys. Stop works wherever the focus is, and no key leaves a stop.

import {$} from './draw.js';
import {rig} from './rig.js';

// A control that is hidden or disabled has no key either.
const press = id => $(id).checkVisibility() && $(id).click();

const letters = {
  'p': () => press('pause'),
  'r': () => rig.status?.hold === 'paused' && press('pause'),
  'h': () => press('home'),
  't': () => press('teach'),
  'f': () => $('find').focus(),
  'l': () => $('stage').focus(),
  '.': () => press('step'),
  'n': () => press('next'),
};

let dragging = false;

function onKey(event) {
  if (event.altKey || !event.key) return; // autofill sends events with no key
  // A layout with no Latin letters still has the key where S would be.
  const key = event.code === 'KeyS' && /^\P{ASCII}$/u.test(event.key) ? 's' : event.key.toLowerCase();
  const control = event.ctrlKey || event.metaKey, typing = event.target.matches('input:not([type=range])');
  let act;
  if (key === 's' && (control || !typing)) {
    act = () => press('stop');
  } else if (control) {
    return;
  } else if (dragging) {
    event.stopPropagation();
    return event.preventDefault();
  } else if (key === 'escape' && !$('lesson-form').hidden) {
    act = () => press('lesson-cancel');
  } else if (!typing) {
    act = letters[key];
  }
  if (!act) return;
  event.preventDefault();
  if (!event.repeat || key === '.') act();
}

export function start() {
  addEventListener('keydown', onKey, {capture: true});
  for (const type of ['pointerdown', 'pointermove', 'pointerup', 'pointercancel']) {
    addEventListener(type, event => dragging = event.buttons === 1 && event.target.matches('#stage, [type=range]'));
  }
}
