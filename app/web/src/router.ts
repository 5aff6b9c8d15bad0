import { watch } from 'vue'
import { createRouter, createWebHashHistory } from 'vue-router'
import { may, me, restoreSession } from './auth/session'
import SignInPage from './auth/SignInPage.vue'
import ThreadPage from './chat/ThreadPage.vue'
import WorkspaceShell from './WorkspaceShell.vue'

// Addresses are in the fragment, so the set-up token never reaches a server's or a proxy's log.
export const router = createRouter({
  history: createWebHashHistory(),
  routes: [
    { path: '/sign-in', component: SignInPage, meta: { open: true } },
    { path: '/setup', component: SignInPage, props: (to) => ({ token: to.query.token }), meta: { open: true } },
    {
      path: '/',
      component: WorkspaceShell,
      children: [
        { path: '', component: ThreadPage },
        { path: 'threads/:id', component: ThreadPage, props: true },
        { path: 'admin/models', component: () => import('./admin/ModelsPage.vue'), meta: { admin: true } },
      ],
    },
    { path: '/:rest(.*)', redirect: '/' },
  ],
})

const restored = restoreSession()

router.beforeEach(async (to) => {
  await restored
  if (to.meta.open) return me.value ? '/' : true
  if (!me.value) return { path: '/sign-in', query: to.path === '/' ? {} : { next: to.path } }
  return to.meta.admin && !may('admin') ? '/' : true
})

watch(me, (now, before) => {
  if (before && !now) void router.push({ path: '/sign-in', query: { next: router.currentRoute.value.path } })
})
