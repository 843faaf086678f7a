// The controls of the paper's display, and the story of each step.

import {$, count, percent, say, signed} from './draw.js';

const varied = -1; // the eccentricity slider's first notch
let touched = -Infinity;

export function start(send) {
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
  say($('contrast-value'), $('contrast').valueAsNumber.toFixed(2));
  say($('eccentricity-value'), eccentricity === varied ? 'varied' : `${eccentricity} px`);
}

export function showDisplay(display) {
  $('demo').hidden = !display;
  // A reply that was under way must not pull a slider back.
  if (!display || performance.now() - touched < 1000 || $('demo').querySelector('input:active')) return;
  $('eccentricity').max = display.max_eccentricity;
  $('eccentricity').value = display.eccentricity;
  $('contrast').value = display.contrast;
  showValues();
}

export function tell({steps, saccades, cost, stop, answer, targets}) {
  const step = steps.at(-1);
  if (!step) return say($('story'), '');
  const when = saccades === 0 ? 'At the first look' : `After ${count(saccades, 'saccade')}`;
  const parts = [`${when}, an answer would be right with probability ${percent(step.now)}.`];
  if (step.gain !== null) {
    parts.push(`The best saccade promises ${percent(step.next)}: a gain of ${signed(step.gain, 3)} nats, against a stop line of ${cost}.`);
  }
  if (stop === 'budget') parts.push('No saccades are left.');
  if (answer) {
    const labels = targets.map(target => target.label).join(', ') || 'that nothing is there';
    parts.push(`So it answers ${labels}, which is ${answer.truth === answer.label ? 'right' : `wrong: it is ${answer.truth ?? 'empty'}`}.`);
  } else {
    parts.push(stop ? 'The find is now checked from other views.' : 'So the eye moves.');
  }
  say($('story'), parts.join(' '));
}
