// Asks for one view after another, and shows it. No request stays open for long, so
// many tabs cannot use up the browser's six connections and block Stop.

import {decode} from './api.js';
import * as charts from './charts.js';
import * as controls from './controls.js';
import * as demo from './demo.js';
import {$, say} from './draw.js';
import * as keys from './keys.js';
import * as lesson from './lesson.js';
import * as lists from './lists.js';
import * as login from './login.js';
import * as notices from './notices.js';
import {ask, onChange, rig, send, sleep, update} from './rig.js';
import * as stage from './stage.js';
import * as story from './story.js';

let shown, couldLook;

function pointToLook() {
  couldLook = canLook();
  stage.use(couldLook ? {look: place => send('look', place)} : {});
  say($('hint'), couldLook ? 'Click or tap to look there' : '');
}

const canLook = () => rig.status.commands.includes('look') && controls.canTurn(rig.status);

function showRig() {
  const {status, locked} = rig;
  $('login').hidden = !locked;
  $('board').hidden = locked;
  if (!locked) $('login').reset();
  notices.show(rig);
  controls.show(rig);
  if (!status) return;
  if (!lesson.drawing() && canLook() !== couldLook) pointToLook();
  $('legend').hidden = lesson.drawing();
  document.title = `Saccade: ${status.source}`;
  say($('origin'), `${status.source} · pack ${status.pack}`);
  charts.head(status);
  lists.timings(status);
  lists.answers(status.answers);
  demo.showDisplay(status);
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
  if (rig.status.display) say($('story'), story.tell(picture));
  showCharts();
}

function showCharts() {
  if (shown) charts.gain(shown);
  if (shown?.glimpse) charts.where(shown.glimpse.where);
}

async function refresh() {
  if (lesson.drawing()) {
    await ask('status');
    return sleep(250);
  }
  const {picture} = await ask(`view?after=${shown?.id ?? 0}`);
  if (picture) await showPicture(picture);
}

async function watch() {
  for (;;) {
    while (document.hidden) await sleep(200); // a hidden tab is no viewer
    try {
      await refresh();
      if (rig.blocked) update({blocked: ''});
    } catch (error) {
      shown = null;
      if (!rig.silent && !rig.locked) {
        update({blocked: error.message});
        await ask('status').catch(() => {}); // which shows its own failure
      }
      await sleep(500);
    }
  }
}

addEventListener('resize', showCharts);
onChange(showRig);
controls.start();
keys.start();
demo.start();
lesson.start(showPicture, pointToLook);
await login.start();
watch();
