// Tells in words where a search of the paper's display stands, and what comes of it.

import {count, percent, signed} from './draw.js';

const list = items => new Intl.ListFormat('en-GB').format(items);

// likely is the chance of a target from which its label is worth naming.
const likely = 0.5;

function standing({guesses, find, all}) {
  const finds = guesses.filter(guess => guess.found), [best] = guesses;
  if (all || find) {
    return `it has found ${list(finds.map(({label, confidence}) => `${label} (${percent(confidence)})`)) || (find ? `no ${find}` : 'nothing')}`;
  }
  return best?.presence >= likely ? `its best guess is ${best.label}, with probability ${percent(best.confidence)}` : 'it has seen no likely target';
}

function prospect({steps, stop, cost, rule, find, all}) {
  const {now, next, gain} = steps.at(-1);
  if (stop === 'budget') return 'No saccades are left.';
  if (stop === 'exhausted') return 'Nowhere is left to look.';
  if (gain === null) return '';
  // In other searches the two chances are about one place, not about the answer.
  const aboutAnswer = rule !== 'scan' && !find && !all;
  const chances = !aboutAnswer || percent(now) === percent(next) ? '' : `would take the chance of a right guess from ${percent(now)} to ${percent(next)}, and `;
  return `The best saccade ${chances}promises a gain of ${signed(gain, 4)} nats, against a stop line of ${cost}.`;
}

// mistakes returns all that is wrong with the answers, given the labels that were there to be found.
function mistakes({answers, truth, all}) {
  const wrong = [], missed = [...truth];
  for (const answer of answers.filter(answer => answer.found)) {
    if (answer.truth === null) wrong.push(`no ${answer.label} is at that place`);
    else if (answer.truth !== answer.label) wrong.push(`the ${answer.label} is really ${answer.truth}`);
    if (missed.includes(answer.truth)) missed.splice(missed.indexOf(answer.truth), 1);
  }
  if (missed.length > 0 && (all || !answers[0].found)) wrong.push(`it missed ${list(missed)}`);
  return wrong;
}

function outcome(picture) {
  const {answers, guesses: [best], steps, cost, stop, find} = picture;
  if (answers.length === 0) {
    if (stop) return 'The find is now checked from other views.';
    return (steps.at(-1).gain ?? Infinity) >= cost ? 'So the eye moves.' : 'This pack moves the eye whatever the gain.';
  }
  const wrong = mistakes(picture), verdict = wrong.length > 0 ? `which is wrong: ${wrong.join('; ')}` : 'which is right';
  if (answers[0].found) return `So it answers ${list(answers.map(answer => answer.label))}, ${verdict}.`;
  let doubt = '';
  if (best?.found) doubt = 'The find did not hold in other views. ';
  else if (!find && best?.presence >= likely) doubt = `It is only ${percent(best.presence)} sure of having seen a target, too little for a find. `;
  return `${doubt}So it reports no ${find || 'find'}, ${verdict}.`;
}

export function tell(picture) {
  if (picture.steps.length === 0) return '';
  const when = picture.saccades === 0 ? 'At the first look' : `After ${count(picture.saccades, 'saccade')}`;
  return [`${when}, ${standing(picture)}.`, prospect(picture), outcome(picture)].filter(Boolean).join(' ');
}
