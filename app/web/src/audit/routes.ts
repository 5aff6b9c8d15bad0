import { ChatLineSquare, CircleCheck, Connection, Cpu, Delete, Key, Lock, Search, Stamp, Suitcase, Tickets } from '@element-plus/icons-vue'
import type { Component } from 'vue'
import type { RouteRecordRaw } from 'vue-router'
import { viewTitle } from '../consoles/labels'
import { APPROVALS, CALLS, ERASURES, FEEDBACK, PERIOD, TOOL_CALLS, type View } from '../consoles/records'
import { t } from './wording'

const LOG: View = {
  name: 'log',
  columns: ['at', 'actor_id', 'action', 'resource_id', 'details'],
  filters: ['actor_id', 'action', 'resource_id', ...PERIOD, 'flagged'],
}
const API_CALLS: View = { name: 'api-calls', columns: ['at', 'user_id', 'method', 'route', 'status', 'duration_ms'], filters: ['user_id'] }

function recordsPage(view: View, icon: Component, ...moreColumns: string[]): RouteRecordRaw {
  return {
    path: `/audit/${view.name}`,
    component: () => import('./RecordsPage.vue'),
    props: { view: { ...view, columns: [...view.columns, ...moreColumns] }, exportable: view !== API_CALLS },
    meta: { icon, label: () => viewTitle(view.name), group: () => t('groupRecords') },
  }
}

const oversight = (label: Parameters<typeof t>[0], icon: Component) => ({ icon, label: () => t(label), group: () => t('groupOversight') })

export const routes: RouteRecordRaw[] = [
  { path: '/audit', component: () => import('./SearchPage.vue'), meta: { icon: Search, label: () => viewTitle('threads'), covers: ['/audit/threads'] } },
  { path: '/audit/threads/:id', component: () => import('./replay/ReplayPage.vue'), props: true },
  { path: '/audit/calls/:id', component: () => import('./CallPage.vue'), props: true },
  recordsPage(LOG, Tickets),
  recordsPage(CALLS, Cpu, 'actions'),
  recordsPage(TOOL_CALLS, Suitcase),
  recordsPage(APPROVALS, Stamp, 'details'),
  recordsPage(FEEDBACK, ChatLineSquare, 'comment'),
  recordsPage(ERASURES, Delete),
  recordsPage(API_CALLS, Connection),
  { path: '/audit/verification', component: () => import('./VerificationPage.vue'), meta: oversight('verification', CircleCheck) },
  { path: '/audit/holds', component: () => import('./HoldsPage.vue'), meta: oversight('holds', Lock) },
  { path: '/audit/consents', component: () => import('./ConsentsPage.vue'), meta: oversight('consents', Key) },
]
