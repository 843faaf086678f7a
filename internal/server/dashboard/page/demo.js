// The controls of the paper's display.

import {$, say} from './draw.js';
import {send, stopUnconfirmed} from './rig.js';

const varied = -1; // the eccentricity slider's first notch
let touched = -Infinity;

export function start() {
  $('step').onclick = () => send('step');
  $('next').onclick = () => send('display');
  for (const slider of [$('contrast'), $('eccentricity')]) {
    slider.oninput = () => {
      touched = performance.now();
      showValues();
    };
    slider.onchange = () => send('display', {[slider.id]: slider.valueAsNumber});
  }
}

function showValues() {
  const eccentricity = $('eccentricity').valueAsNumber;
  const texts = {contrast: $('contrast').valueAsNumber.toFixed(2), eccentricity: eccentricity === varied ? 'varied' : `${eccentricity} px`};
  for (const [id, text] of Object.entries(texts)) {
    say($(`${id}-value`), text);
    $(id).ariaValueText = text;
  }
}

export function showDisplay({display, hold}) {
  $('demo').hidden = !display;
  $('demo-controls').disabled = hold === 'stopped' || stopUnconfirmed();
  // A reply that was under way must not pull a slider back.
  if (!display || performance.now() - touched < 1000 || $('demo').querySelector('input:active')) return;
  $('eccentricity').max = display.max_eccentricity;
  $('eccentricity').value = display.eccentricity;
  $('contrast').value = display.contrast;
  showValues();
}
