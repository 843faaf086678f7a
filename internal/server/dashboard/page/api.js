// Talks to the controller. The token is kept for this origin alone, where a cookie
// would go to every port of the host.

export class Refusal extends Error {
  constructor(code, cause) {
    super(cause);
    this.code = code;
  }
}

export async function call(method, path, body, token = localStorage.getItem('token')) {
  const reply = await fetch(`api/${path}`, {
    method,
    headers: token ? {Authorization: `Bearer ${token}`} : {},
    body: body && JSON.stringify(body),
    cache: 'no-store', // or tabs that ask for the same view take turns
    priority: method === 'GET' ? 'low' : 'high',
    signal: AbortSignal.timeout(8000),
  });
  const value = await reply.json();
  if (!reply.ok) throw new Refusal(reply.status, value.error);
  return value;
}

// offerToken keeps a token unless the rig refuses it, and reports which.
export async function offerToken(token) {
  const refused = await call('GET', 'status', undefined, token).then(() => false, error => error.code === 401);
  if (!refused) localStorage.setItem('token', token);
  return !refused;
}

// decode turns a picture file in base64 into something that a canvas draws.
export const decode = file => createImageBitmap(new Blob([Uint8Array.from(atob(file), c => c.charCodeAt(0))]));
