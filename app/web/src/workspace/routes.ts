import type { RouteRecordRaw } from 'vue-router'
import { t } from '../wording'

export const routes: RouteRecordRaw[] = [
  { path: '/', component: () => import('../account/AccountPage.vue'), meta: { label: () => t('account') } },
]
