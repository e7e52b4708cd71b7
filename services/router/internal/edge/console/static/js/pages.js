// The pages, in the order of the menu. Each is given {caller, id, query, signal, restart}.

import { alert } from './pages/alerts/detail.js';
import { alerts } from './pages/alerts/list.js';
import { conversation } from './pages/conversations/detail.js';
import { conversations } from './pages/conversations/list.js';
import { handoff } from './pages/handoffs/detail.js';
import { handoffs } from './pages/handoffs/list.js';
import { keys } from './pages/keys/list.js';
import { knowledgeDocument } from './pages/knowledge/detail.js';
import { knowledge } from './pages/knowledge/list.js';
import { overview } from './pages/overview/page.js';
import { playground } from './pages/playground/page.js';
import { replay } from './pages/replay/page.js';
import { request } from './pages/requests/detail.js';
import { requests } from './pages/requests/list.js';

export const PAGES = [
  { name: 'overview', title: 'Overview', main: overview },
  { name: 'playground', title: 'Playground', main: playground },
  { name: 'requests', title: 'Requests', main: requests, detail: request },
  { name: 'handoffs', title: 'Handoffs', main: handoffs, detail: handoff },
  { name: 'alerts', title: 'Alerts', main: alerts, detail: alert },
  { name: 'knowledge', title: 'Knowledge', main: knowledge, detail: knowledgeDocument },
  { name: 'keys', title: 'Keys', main: keys, admin: true },
  { name: 'replay', title: 'Replay', main: replay, admin: true },
  { name: 'conversations', title: 'Conversations', main: conversations, detail: conversation, unlisted: true },
];
