// What the page knows of the rig, and the commands that it sends.

import {Refusal, call} from './api.js';

// silence is how long a request may take before what is shown counts as old, in ms.
const silence = 1800;

export const rig = {
  status: null, // the latest
  locked: false, // the token is missing or wrong
  silent: false, // it does not answer
  blocked: '', // why it answers with no picture
  refusal: null, // the last command that failed: its text, and when
  stopping: false, // a stop has not been answered yet
};

let changed;
let asked = 0, newest = 0, stops = 0;

export const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));

// servos leaves out those of a replay, which nobody can help any more.
export const servos = () => rig.status?.commands.includes('stop') ? rig.status.servos : 'none';

// stopUnconfirmed lasts from a press of Stop until the rig has said what came of it.
export const stopUnconfirmed = () => rig.stopping || rig.status?.hold === 'stopped' && ['driven', 'releasing'].includes(servos());

// onChange sets the function that shows the rig.
export function onChange(show) {
  changed = show;
}

export function update(changes) {
  Object.assign(rig, changes);
  changed();
}

// ask gets the status, or a view with it. A reply that was overtaken changes nothing.
export async function ask(path) {
  const turn = ++asked;
  const alarm = setTimeout(() => turn > newest && update({silent: true}), silence);
  let news;
  try {
    const reply = await call('GET', path);
    news = {status: reply.status ?? reply, locked: false, silent: false};
    return reply;
  } catch (error) {
    news = error instanceof Refusal ? {locked: error.code === 401, silent: false} : {silent: true};
    throw error;
  } finally {
    clearTimeout(alarm);
    if (turn > newest) {
      newest = turn;
      update(news);
    }
  }
}

const refused = text => update({refusal: {text, at: performance.now()}});

// send returns the reply to a command, or shows why there is none.
export async function send(command, body) {
  if (stopUnconfirmed()) return refused(`“${command}” was not sent, since the rig has not confirmed the stop.`);
  try {
    const reply = await call('POST', command, body);
    update({refusal: null});
    ask('status').catch(() => {}); // which shows its own failure
    return reply;
  } catch (error) {
    refused(error instanceof Refusal ? error.message : `The rig did not answer “${command}”.`);
  }
}

// stop keeps trying until the rig has answered, and the status shows what came of it.
export async function stop() {
  const turn = ++stops;
  update({stopping: true, refusal: null});
  while (turn === stops) { // a later press takes over
    try {
      const refusal = await call('POST', 'stop').then(() => null, error => {
        if (error.code === 409 || error.code === 500) return error;
        throw error;
      });
      await ask('status');
      if (refusal && servos() !== 'unreleased' && !rig.status.stop_unsaved) refused(refusal.message); // those two have a notice
      if (turn === stops) update({stopping: false});
      return;
    } catch {
      await sleep(500);
    }
  }
}
