// Teaching: hold a picture, draw a box on it, name it, and follow the training.

import {$, percent, say} from './draw.js';
import {send} from './rig.js';
import * as stage from './stage.js';

let held, box;

// drawing reports whether the picture is held still for a box.
export const drawing = () => Boolean(held);

// start is given the functions that show a picture and go back to looking.
export function start(show, finished) {
  const end = () => {
    held = null;
    $('lesson-form').hidden = true;
    finished();
    $('stage').focus({preventScroll: true});
  };
  $('teach').onclick = async () => {
    const picture = await send('hold');
    if (!picture) return;
    held = picture;
    await show(held, true);
    setBox(null);
    stage.use({boxed: setBox});
    $('lesson-form').hidden = false;
    $('stage').focus();
  };
  $('lesson-form').onsubmit = async event => {
    event.preventDefault();
    if (box && await send('teach', {picture: held.id, label: $('lesson-label').value.trim(), ...box})) end();
  };
  $('lesson-cancel').onclick = end;
  $('lesson-abandon').onclick = () => send('abandon');
}

function setBox(drawn) {
  box = drawn?.width && drawn.height ? drawn : null;
  $('learn').disabled = !box;
  say($('hint'), box ? `The box is ${box.width} by ${box.height} pixels. Name what is in it, or draw again.`
    : 'The picture is held. Drag a tight box round the target, or move with the arrow keys and press Enter at two corners.');
  // After the click that ends a drag, which would take the focus back.
  if (box) setTimeout(() => $('lesson-label').focus());
}

function left(seconds) {
  if (!seconds) return '';
  return seconds < 90 ? `, ${Math.ceil(seconds)} s left` : `, ${Math.round(seconds / 60)} min left`;
}

export function showLesson(lesson) {
  const learning = lesson?.state === 'learning';
  $('teach').disabled = learning;
  $('lesson').hidden = !lesson || drawing();
  if (!lesson) return;
  $('lesson-abandon').hidden = $('lesson-progress').hidden = !learning;
  $('lesson-progress').value = lesson.done;
  say($('lesson-text'), {
    learning: `Learning “${lesson.label}”: ${lesson.stage}, ${percent(lesson.done)}${left(lesson.seconds_left)}`,
    taught: `Learnt “${lesson.label}”, which is now the target to look for.`,
    abandoned: `Gave up learning “${lesson.label}”.`,
    failed: `Could not learn “${lesson.label}”: ${lesson.error}`,
  }[lesson.state]);
  say($('lesson-place'), lesson.state === 'taught' ? `To use it next time: --models ${lesson.pack}` : `The pictures are in ${lesson.pictures}`);
}
