// A shared worker that follows the stream once for every tab of this browser.

import { follow } from './stream.js';

const tabs = new BroadcastChannel(self.name);
let connected;

follow((now) => {
  connected = now;
  tabs.postMessage(connected);
});

// A new tab is told how things stand.
self.onconnect = ({ ports: [tab] }) => {
  if (connected !== undefined) tab.postMessage(connected);
};
