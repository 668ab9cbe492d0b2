// Naming an endpoint without showing the secrets that its URL may hold.

const chatFormats = ['slack', 'discord', 'ntfy'];

export function endpointName(endpoint) {
  if (!endpoint) return 'a removed endpoint';
  return endpoint.name || URL.parse(endpoint.url)?.host || endpoint.id;
}

/** The URL without its credentials and query. For a chat service the path is the secret, and goes too. */
export function endpointAddress({ url, format }) {
  const { origin = '', pathname = '' } = URL.parse(url) ?? {};
  return origin + (chatFormats.includes(format) ? '/…' : pathname);
}
