// The header's controls, and the one that leaves a stop.

import {$, say} from './draw.js';
import {rig, send, stop, stopUnconfirmed} from './rig.js';

let labels;

// canTurn reports whether the rig would take Look and Home. The paper's display does in a pause too.
export const canTurn = ({hold, display}) => !stopUnconfirmed() && (!hold || hold === 'paused' && Boolean(display));

export function start() {
  $('stop').onclick = () => {
    $('stop').focus(); // so that Space or Enter can only stop again
    stop();
  };
  $('pause').onclick = () => send(rig.status.hold === 'paused' ? 'unpause' : 'pause');
  // With the count, the rig refuses a request that a later stop has overtaken.
  $('resume').onclick = () => send('resume', {stops: rig.status.stops});
  $('home').onclick = () => send('home');
  $('find').onchange = async () => {
    if (!await send('find', {label: $('find').value})) $('find').value = rig.status.find;
  };
}

function showFinder(status) {
  if (labels !== JSON.stringify(status.labels)) {
    labels = JSON.stringify(status.labels);
    $('find').replaceChildren(new Option('any', ''), ...status.labels.map(label => new Option(label, label)));
    delete $('find').dataset.sought;
  }
  if ($('find').dataset.sought !== status.find) $('find').value = $('find').dataset.sought = status.find;
  $('find').disabled = stopUnconfirmed() || status.hold === 'stopped' && Boolean(status.display);
}

export function show({status, locked}) {
  $('controls').hidden = $('keys').hidden = locked;
  if (!status) return;
  for (const control of document.querySelectorAll('[data-needs]')) control.hidden = locked || !status.commands.includes(control.dataset.needs);
  const paused = status.hold === 'paused', stopped = status.hold === 'stopped', stopping = stopUnconfirmed();
  say($('pause'), paused ? 'Resume' : 'Pause');
  $('pause').classList.toggle('primary', paused);
  $('pause').disabled = stopped || stopping;
  $('resume').hidden = !stopped || stopping || locked;
  $('home').disabled = !canTurn(status);
  showFinder(status);
}
