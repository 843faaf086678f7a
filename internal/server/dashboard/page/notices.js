// Says what state the rig is in, and dims the panels whenever they may be out of date.

import {$, notify, say} from './draw.js';
import {servos, stopUnconfirmed} from './rig.js';

// How long a refusal and a fault stay in view, in seconds.
const refusalTime = 6, faultTime = 15;

let heldBack = -Infinity; // when a hold last kept the frames from the loop

const secondsSince = time => (performance.now() - time) / 1000;
const sentence = text => text && text[0].toUpperCase() + text.slice(1);

// stuck reports whether a step of the loop is overdue.
function stuck({idle_seconds: idle, frame_rate: rate, state, hold, display, commands}) {
  // The paper's display and a replay pause by giving the loop no frames.
  if (state === 'starting' || hold && (display || !commands.includes('stop'))) heldBack = performance.now();
  // A display's answer stands for 3 s, and a slow camera counts as stalled after three of its frames.
  const limit = display ? 5 : Math.max(2, rate && 4 / rate);
  return Math.min(idle, secondsSince(heldBack)) > limit;
}

// outage returns why the picture is not live, if it is not: in a word, and in full.
function outage({status, silent, blocked}) {
  if (silent) return {word: 'no answer', text: 'The rig does not answer, so what is shown is old. Trying again…'};
  if (!status) return null;
  if (stuck(status)) return {word: 'stuck', text: 'The rig is stuck, so what is shown is old.'};
  if (status.stalled) return {word: status.hold || 'no picture', text: 'The camera has stalled, so the picture is old.'};
  return blocked ? {text: `${blocked}. The controls still work.`} : null;
}

function stopText({status}) {
  const unsaved = status?.stop_unsaved ? ` ${sentence(status.stop_unsaved)}.` : '', none = servos() === 'none';
  if (servos() === 'unreleased') return `The servos could not be released. Cut their power. The rig keeps trying.${unsaved}`;
  if (stopUnconfirmed()) return `Stopping… The rig has not confirmed it yet.${none ? '' : ' If this lasts, cut the servos’ power.'}${unsaved}`;
  if (status?.hold !== 'stopped') return '';
  if (unsaved) return `${none ? 'Nothing is searched' : 'The servos are released'} for now.${unsaved}`;
  return `Stopped. ${none ? 'Nothing is searched' : 'The servos are released, and nothing moves'} until you resume.`;
}

// pill returns the tone and the text of the state.
function pill({status, locked}, out) {
  if (locked) return ['offline', 'locked'];
  if (servos() === 'unreleased') return ['stopped', 'not released'];
  if (stopUnconfirmed()) return ['stopped', 'stopping'];
  if (out?.word) return ['offline', out.word];
  const state = status?.hold || status?.state || 'connecting';
  return [state, state === 'following' ? `following ${status.targets[0]?.label ?? ''}` : state];
}

export function show(rig) {
  const {status, locked, refusal} = rig;
  const out = locked ? null : outage(rig);
  const [tone, text] = pill(rig, out);
  $('state').dataset.state = tone;
  say($('state'), text);
  $('board').classList.toggle('stale', Boolean(out));
  notify($('trouble'), sentence(out?.text ?? ''));
  notify($('refusal'), refusal && secondsSince(refusal.at) < refusalTime ? sentence(refusal.text) : '');
  // A locked page no longer knows the state, but still owes an answer to its own Stop.
  const stop = locked && !rig.stopping ? '' : stopText(rig);
  say($('stopped-text'), stop);
  $('stopped').hidden = !stop;
  const fault = !locked && status?.fault;
  notify($('fault'), fault && (status.stalled || fault.seconds_ago < faultTime) ? `Fault: ${fault.message}` : '');
}

new ResizeObserver(() => document.documentElement.style.setProperty('--top', `${$('top').offsetHeight}px`)).observe($('top'));
