// Takes the token from the address, or asks for it.

import {offerToken} from './api.js';
import {$, notify} from './draw.js';

async function offer(token) {
  notify($('login-error'), '');
  const taken = /^[\w-]+$/.test(token) && await offerToken(token);
  if (!taken) notify($('login-error'), 'That is not this rig’s token.');
  return taken;
}

// takeFromLink also takes the token out of the address bar and the history.
async function takeFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token') ?? new URLSearchParams(location.search).get('token');
  if (token === null) return;
  history.replaceState(null, '', location.pathname);
  await offer(token);
}

export function start() {
  $('login').onsubmit = async event => {
    event.preventDefault();
    if (!await offer($('token').value.trim())) $('token').select();
  };
  addEventListener('hashchange', takeFromLink);
  return takeFromLink();
}
