// The panels that are text: What, the belief, the timings and the answers.

import {$, make, millis, percent, say} from './draw.js';

function bars(id, rows) {
  $(id).replaceChildren(...rows.map(({name, share, tone, text = percent(share)}) => {
    const bar = make('dd', 'bar');
    bar.style.setProperty('--share', `${100 * share}%`);
    return make('div', tone, make('dt', '', name), bar, make('dd', '', text));
  }));
}

export function what({labels, presence}) {
  const most = 10, ranked = labels.toSorted((a, b) => b.chance - a.chance).slice(0, most);
  const rows = (labels.length > most ? ranked : labels).map(({label, chance}) => ({name: label, share: chance * (presence ?? 1), tone: 'eye'}));
  if (presence !== null) rows.push({name: 'none', share: 1 - presence, tone: 'plain'});
  bars('what', rows);
}

export function belief(belief) {
  say($('belief-text'), belief ? 'Chance of a target at a place' : 'None: this pack assumes one target, and remembers no earlier look');
  $('legend-belief').hidden = !belief;
  if (!belief) return bars('belief', []);
  const {sites, elsewhere, absent} = belief;
  bars('belief', [
    ...sites.slice(0, 5).map(site => ({name: `${Math.round(site.x)}, ${Math.round(site.y)} · ${site.label}`, share: site.chance, tone: 'site'})),
    {name: 'elsewhere', share: elsewhere, tone: 'plain'},
    {name: 'nowhere', share: absent, tone: 'plain'},
  ].filter(row => row.share !== null));
}

export function timings({frame_rate: rate, frames_missed: missed, micros}) {
  const stages = {Waiting: micros.wait, Retina: micros.retina, Where: micros.where, Fovea: micros.fovea, What: micros.what, Deciding: micros.decision};
  const total = Object.values(stages).reduce((sum, part) => sum + part);
  say($('timing-text'), `${millis(total)} in all, ${rate.toFixed(rate < 10 ? 1 : 0)} frames a second, ${missed} missed`);
  bars('timings', Object.entries(stages).map(([name, part]) => ({name, share: part / (total || 1), tone: 'eye', text: millis(part)})));
}

let listed;

function mistake({found, truth}) {
  if (!found) return `missed ${truth}`;
  return truth === null ? 'false find' : `it is ${truth}`;
}

export function answers(recent) {
  const key = JSON.stringify(recent);
  if (key === listed) return; // so that its text can be selected
  listed = key;
  $('answers').replaceChildren(...recent.slice(0, 5).map(a => {
    const wrong = a.truth !== undefined && a.truth !== a.label;
    const cells = [
      new Date(a.time).toLocaleTimeString('en-GB'),
      (a.label ?? 'no find') + (wrong ? ` (${mistake(a)})` : ''),
      ...a.found ? [percent(a.confidence), `${Math.round(a.x)}, ${Math.round(a.y)}`] : ['', ''],
      String(a.saccades), millis(a.micros),
    ];
    return make('tr', wrong ? 'wrong' : a.found ? 'found' : '', ...cells.map(text => make('td', '', text)));
  }));
}
