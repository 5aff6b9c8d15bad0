import { Collection, EditPen, MagicStick, MessageBox, Notebook, Odometer, Service } from '@element-plus/icons-vue'
import type { RouteRecordRaw } from 'vue-router'
import { activity } from '../activity/activity'
import NewThreadPage from './thread/NewThreadPage.vue'
import ThreadPage from './thread/ThreadPage.vue'
import { t } from './wording'

export { default as sidebar } from './threads/ThreadList.vue'

export const routes: RouteRecordRaw[] = [
  { path: '/', component: NewThreadPage, meta: { label: () => t('newThread'), icon: EditPen } },
  { path: '/threads/:threadId', component: ThreadPage, props: true },
  {
    path: '/inbox',
    component: () => import('./requests/InboxPage.vue'),
    meta: { label: () => t('inbox'), icon: MessageBox, badge: () => activity.value?.waiting.length ?? 0 },
  },
  {
    path: '/agents',
    component: () => import('./agents/AgentsPage.vue'),
    meta: { label: () => t('agents'), icon: Service, needs: 'agent:read' },
  },
  {
    path: '/agents/:agentId',
    component: () => import('./agents/AgentEditorPage.vue'),
    props: true,
    meta: { needs: 'agent:create' },
  },
  {
    path: '/knowledge',
    component: () => import('./knowledge/KnowledgePage.vue'),
    meta: { label: () => t('knowledge'), icon: Collection },
  },
  { path: '/knowledge/:baseId', component: () => import('./knowledge/BasePage.vue'), props: true },
  {
    path: '/skills',
    component: () => import('./SkillsPage.vue'),
    meta: { label: () => t('skills'), icon: MagicStick },
  },
  { path: '/memory', component: () => import('./MemoryPage.vue'), meta: { label: () => t('memory'), icon: Notebook } },
  { path: '/usage', component: () => import('./UsagePage.vue'), meta: { label: () => t('usage'), icon: Odometer } },
]
