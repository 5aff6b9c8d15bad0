import type { Component } from 'vue'
import type { RouteRecordRaw } from 'vue-router'
import type { Permission } from './api/types'
import { may, me } from './auth/session'

declare module 'vue-router' {
  interface RouteMeta {
    /** Shown without signing in. */
    open?: boolean
    needs?: Permission
    /** A page with a label is in its area's navigation, under the heading of its group. */
    label?: () => string
    group?: () => string
    icon?: Component
    /** The paths of other pages that it stands for in the navigation, besides those under its own. */
    covers?: string[]
    badge?: () => number
    /** Set by the router: the area that a page belongs to. */
    area?: Area & AreaContent
  }
}

/** What an area's `routes.ts` exports. Its paths are absolute. */
export interface AreaContent {
  routes: RouteRecordRaw[]
  /** Shown under the navigation. */
  sidebar?: Component
}

export interface Area {
  name: 'workspace' | 'admin' | 'audit'
  path: string
  opensWith: RegExp
  load: () => Promise<AreaContent>
}

const workspace: Area = { name: 'workspace', path: '/', opensWith: /^chat:/, load: () => import('./workspace/routes') }
const consoles: Area[] = [
  {
    name: 'admin',
    path: '/admin',
    opensWith: /^(?!chat:|audit:|agent:read|agent:share|.*:create)/,
    load: () => import('./admin/routes'),
  },
  { name: 'audit', path: '/audit', opensWith: /^audit:/, load: () => import('./audit/routes') },
]

export function areaOf(path: string): Area {
  return consoles.find((area) => `${path}/`.startsWith(`${area.path}/`)) ?? workspace
}

export function myAreas(): Area[] {
  return [workspace, ...consoles].filter((area) => me.value?.permissions.some((code) => area.opensWith.test(code)))
}

export function navigationOf(content: AreaContent): RouteRecordRaw[] {
  return content.routes.filter(({ meta }) => meta?.label && (!meta.needs || may(meta.needs)))
}
