// Asks for one view after another, and wires up the controls. No request stays open
// for long, so many tabs cannot use up the browser's six connections and block Stop.

import {Refusal, call, decode, keepToken, takeTokenFromLink} from './api.js';
import * as charts from './charts.js';
import * as demo from './demo.js';
import {$, notify, say} from './draw.js';
import * as lesson from './lesson.js';
import * as lists from './lists.js';
import * as stage from './stage.js';

let status, shown, offered, refusal;

const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));
const holding = () => ['paused', 'stopped'].includes(status?.state);

// send returns the reply to a command, or shows why there is none.
async function send(command, body) {
  try {
    const reply = await call('POST', command, body);
    refusal = null;
    return reply;
  } catch (error) {
    refusal = {at: performance.now(), text: error instanceof Refusal ? error.message : `The rig did not get “${command}”.`};
    complain('');
  }
}

function complain(trouble) {
  const text = refusal && performance.now() - refusal.at < 6000 ? refusal.text : trouble;
  notify($('trouble'), text && text[0].toUpperCase() + text.slice(1));
}

function pointToLook() {
  const can = status.commands.includes('look');
  stage.use(can ? {look: point => send('look', point)} : {});
  say($('hint'), can ? 'Click or tap to look there' : '');
}

function showState(state, text = state) {
  $('state').dataset.state = state;
  say($('state'), text);
}

function showOffer() {
  const key = JSON.stringify([status.commands, status.labels]);
  if (key === offered) return;
  offered = key;
  document.querySelectorAll('[data-needs]').forEach(control => control.hidden = !status.commands.includes(control.dataset.needs));
  $('find').replaceChildren(new Option('any', ''), ...status.labels.map(label => new Option(label, label)));
  delete $('find').dataset.sought;
  if (!lesson.drawing()) pointToLook();
}

function showStatus(next) {
  status = next;
  showOffer();
  showState(status.state, {following: `following ${status.targets[0]?.label ?? ''}`, blind: 'no picture'}[status.state]);
  $('legend').hidden = lesson.drawing();
  document.title = `Saccade: ${status.source}`;
  say($('origin'), `${status.source} · pack ${status.pack}`);
  say($('pause'), holding() ? 'Resume' : 'Pause');
  $('pause').classList.toggle('primary', holding());
  $('stopped').hidden = status.state !== 'stopped';
  $('home').disabled = status.state === 'stopped';
  if ($('find').dataset.sought !== status.find) $('find').value = $('find').dataset.sought = status.find;
  const lately = status.fault && (status.state === 'blind' || status.fault.seconds_ago < 15);
  notify($('fault'), lately ? `Fault: ${status.fault.message}` : '');
  charts.head(status);
  lists.timings(status);
  lists.answers(status.answers);
  demo.showDisplay(status.display);
  lesson.showLesson(status.lesson);
}

function showSmall(id, bitmap) {
  Object.assign($(id), {width: bitmap.width, height: bitmap.height}).getContext('2d').drawImage(bitmap, 0, 0);
  bitmap.close();
}

async function showPicture(picture, held) {
  const {glimpse} = picture;
  const [whole, fovea, retina] = await Promise.all([picture.jpeg, ...glimpse ? [glimpse.fovea, glimpse.retina] : []].map(decode));
  if (lesson.drawing() && !held) return;
  shown = picture;
  stage.show(picture, whole);
  if (glimpse) {
    showSmall('fovea', fovea);
    showSmall('retina', retina);
    lists.what(glimpse);
  }
  lists.belief(picture.belief);
  demo.tell(picture);
  showCharts();
}

function showCharts() {
  if (shown) charts.gain(shown);
  if (shown?.glimpse) charts.where(shown.glimpse.where);
}

// refresh returns what keeps the picture from being live, if anything.
async function refresh() {
  if (lesson.drawing()) {
    showStatus(await call('GET', 'status'));
    return sleep(250);
  }
  try {
    const view = await call('GET', `view?after=${shown?.id ?? 0}`);
    showStatus(view.status);
    if (view.picture) await showPicture(view.picture);
  } catch (error) {
    if (error.code !== 503) throw error;
    showStatus(await call('GET', 'status'));
    return `${error.message}. The controls still work.`;
  }
}

async function watch() {
  for (;;) {
    while (document.hidden) await sleep(200); // a hidden tab is no viewer
    let trouble, locked = false;
    try {
      trouble = await refresh();
    } catch (error) {
      locked = error.code === 401;
      trouble = locked ? '' : error instanceof Refusal ? error.message : 'The rig does not answer. Trying again…';
      showState('offline', locked ? 'locked' : 'offline');
      shown = null;
    }
    $('login').hidden = !locked;
    $('board').hidden = locked;
    $('board').classList.toggle('stale', Boolean(trouble));
    complain(trouble ?? '');
    if (trouble !== undefined) await sleep(1000);
  }
}

// P never resumes from a stop, which takes R or the button.
const keys = {
  's': () => $('stop').click(),
  'p': () => status?.state !== 'stopped' && $('pause').click(),
  'r': () => send('resume'),
  'h': () => $('home').click(),
  't': () => $('teach').click(),
  'f': () => $('find').focus(),
  'l': () => $('stage').focus(),
  '.': () => status?.display && $('step').click(),
  'n': () => status?.display && $('next').click(),
};

addEventListener('keydown', event => {
  const act = keys[event.key?.toLowerCase()];
  if (!act || event.ctrlKey || event.metaKey || event.altKey || event.target.matches('input:not([type=range])')) return;
  event.preventDefault();
  if (!event.repeat || event.key === '.') act();
});
addEventListener('resize', showCharts);
addEventListener('hashchange', takeTokenFromLink);

$('stop').onclick = () => send('stop');
$('pause').onclick = () => send(holding() ? 'resume' : 'pause');
$('home').onclick = () => send('home');
$('find').onchange = async () => {
  if (!await send('find', {label: $('find').value})) $('find').value = status.find;
};
$('login').onsubmit = event => {
  event.preventDefault();
  keepToken($('token').value);
  $('token').value = '';
  $('token').placeholder = 'That was not it';
};

takeTokenFromLink();
demo.start(send);
lesson.start(send, showPicture, pointToLook);
watch();
