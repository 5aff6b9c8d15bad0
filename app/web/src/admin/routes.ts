import { DataLine, Tickets } from '@element-plus/icons-vue'
import type { RouteRecordRaw } from 'vue-router'
import { APPROVALS, CALLS, FEEDBACK, PERIOD, TOOL_CALLS, type View } from '../consoles/records'
import { type Kind, KINDS, titleOf } from './configuration/kinds'
import { SECTIONS } from './sections'
import { t } from './wording'

const ListPage = () => import('./configuration/ListPage.vue')
const ItemPage = () => import('./configuration/ItemPage.vue')

const THREADS: View = {
  name: 'threads',
  columns: ['id', 'owner_id', 'agent_id', 'created_at', 'used_at', 'status', 'actions'],
  filters: ['user_id', 'agent_id', 'model_id', ...PERIOD],
}
const VIEWS = [THREADS, CALLS, TOOL_CALLS, APPROVALS, FEEDBACK]

function pagesOf(kind: Kind): RouteRecordRaw[] {
  const path = `/admin/${kind.name}`
  const meta = { needs: kind.reads }
  if (!kind.columns) return [{ path, component: ItemPage, props: { kind }, meta }]
  return [
    { path, component: ListPage, props: { kind }, meta },
    { path: `${path}/:id`, component: ItemPage, props: ({ params }) => ({ kind, id: params.id }), meta },
  ]
}

const pages: RouteRecordRaw[] = [
  ...KINDS.flatMap(pagesOf),
  { path: '/admin/tools', component: () => import('./ToolsPage.vue'), meta: { needs: 'tool:read' } },
  { path: '/admin/erasure', component: () => import('./erasure/ErasurePage.vue'), meta: { needs: 'thread:erase' } },
  { path: '/admin/transfer', component: () => import('./TransferPage.vue'), meta: { needs: 'configuration:transfer' } },
  { path: '/admin/status', component: () => import('./StatusPage.vue'), meta: { needs: 'system:manage' } },
]

const entries = SECTIONS.flatMap(({ group, icon, pages: [first, ...others] }) =>
  pages
    .filter(({ path }) => path === `/admin/${first}`)
    .map((page) => ({
      ...page,
      meta: { ...page.meta, icon, label: () => titleOf(first), group: () => t(group), covers: others.map((name) => `/admin/${name}`) },
    })),
)

export const routes: RouteRecordRaw[] = [
  {
    path: '/admin',
    component: () => import('./dashboard/DashboardPage.vue'),
    meta: { needs: 'usage:read', icon: DataLine, label: () => titleOf('dashboard') },
  },
  ...VIEWS.map<RouteRecordRaw>((view) => ({
    path: `/admin/activity/${view.name}`,
    component: () => import('./ActivityPage.vue'),
    props: { view, views: VIEWS },
    meta: { needs: 'usage:read', ...(view === THREADS && { icon: Tickets, label: () => titleOf('activity'), covers: ['/admin/activity'] }) },
  })),
  ...entries,
  ...pages.filter(({ path }) => !entries.some((entry) => entry.path === path)),
]
