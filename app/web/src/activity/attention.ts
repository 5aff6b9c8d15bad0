import { reactive, ref, watch, watchEffect } from 'vue'
import type { Router } from 'vue-router'
import { t } from '../wording'
import { activity, watchActivity } from './activity'
import { type News, newsBetween } from './news'

/** The threads whose reply came while the person looked elsewhere. */
export const unread = reactive(new Set<string>())
export const pageTitle = ref('')

/** Keeps the tab's title, the app's badge and the desktop's notifications up with the person's work. */
export function drawAttention(router: Router) {
  const { currentRoute } = router
  const shownThread = () => (document.hidden ? undefined : String(currentRoute.value.params.threadId))
  const markRead = () => unread.delete(shownThread() ?? '')

  watch(activity, (now, before) => {
    for (const id of unread) if (!now?.threads.some((thread) => thread.thread_id === id)) unread.delete(id)
    for (const news of now && before ? newsBetween(before, now) : []) {
      if (news.threadId && news.threadId !== shownThread()) unread.add(news.threadId)
      if (!document.hasFocus()) notify(news, router)
    }
  })
  watch(currentRoute, markRead)
  document.addEventListener('visibilitychange', markRead)

  watchEffect(() => {
    const count = (activity.value?.waiting.length ?? 0) + unread.size
    const name = pageTitle.value || currentRoute.value.meta.label?.()
    document.title = `${count ? `(${count}) ` : ''}${name ? `${name} · ` : ''}Lobster`
    if ('setAppBadge' in navigator) navigator.setAppBadge(count).catch(() => {}) // only an installed app has one
  })
  watchActivity()
}

/** Android's browsers have the name, but refuse a page's own notifications. */
export const canNotify = isSecureContext && 'Notification' in window && !navigator.userAgent.includes('Android')

/** It names no thread, since the desktop keeps notifications and shows them on a locked screen. */
function notify(news: News, router: Router) {
  if (!canNotify || Notification.permission !== 'granted') return
  const notification = new Notification('Lobster', { body: t(`news.${news.kind}`), tag: news.id }) // one for all tabs
  notification.onclick = () => {
    focus()
    void router.push(news.threadId ? `/threads/${news.threadId}` : '/inbox')
  }
}
