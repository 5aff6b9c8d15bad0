import { ref, watch } from 'vue'
import { createRouter, createWebHashHistory } from 'vue-router'
import { type Area, areaOf, myAreas, navigationOf } from './areas'
import { may, me, restoreSession } from './auth/session'
import AppShell from './shell/AppShell.vue'

const SignInPage = () => import('./auth/SignInPage.vue')

// Addresses are in the fragment, so the set-up token never reaches a server's or a proxy's log.
export const router = createRouter({
  history: createWebHashHistory(),
  routes: [
    { path: '/sign-in', component: SignInPage, meta: { open: true } },
    { path: '/setup', component: SignInPage, props: (to) => ({ token: to.query.token }), meta: { open: true } },
    {
      path: '/:unknown(.*)',
      name: 'shell',
      component: AppShell,
      children: [{ path: '/account', component: () => import('./account/AccountPage.vue') }],
    },
  ],
})

/** The server could not be reached, or no longer has the scripts of this version. */
export const navigationFailure = ref<unknown>()
router.onError((error) => (navigationFailure.value = error))

const restored = restoreSession()
const entered = new Set<Area>()

router.beforeEach(async (to) => {
  await restored
  if (to.meta.open) return me.value ? '/' : true
  if (!me.value) return { path: '/sign-in', query: to.path === '/' ? {} : { next: to.path } }
  if (to.path === '/account') return true

  const area = areaOf(to.path)
  if (!myAreas().includes(area)) return myAreas()[0]?.path ?? '/account'
  const content = await area.load()
  if (!entered.has(area)) {
    entered.add(area)
    for (const route of content.routes) {
      router.addRoute('shell', { ...route, meta: { ...route.meta, area: { ...area, ...content } } })
    }
    return to.fullPath
  }
  const allowed = to.meta.area && (!to.meta.needs || may(to.meta.needs))
  return allowed ? true : (navigationOf(content)[0]?.path ?? '/account')
})

// The session has ended. Loading the page again forgets all that it showed, and leads to the sign-in form.
watch(me, (now, before) => before && !now && location.reload())
