<script setup lang="ts">
import { computed } from 'vue'
import { useRoute } from 'vue-router'
import { type Area, type AreaContent, navigationOf } from '../areas'
import { t } from '../wording'

const { area } = defineProps<{ area: Area & AreaContent }>()
const pages = computed(() => navigationOf(area).map(({ path, meta }) => ({ path, ...meta, group: meta?.group?.() })))

const route = useRoute()
const isUnder = (path: string) => route.path === path || (path !== area.path && route.path.startsWith(`${path}/`))
const current = computed(() => pages.value.find(({ path, covers = [] }) => [path, ...covers].some(isUnder)))
</script>

<template>
  <nav :aria-label="t(`area.${area.name}`)">
    <template v-for="(page, index) in pages" :key="page.path">
      <p v-if="page.group && page.group !== pages[index - 1]?.group" class="faint">{{ page.group }}</p>
      <RouterLink :to="page.path" class="entry" :aria-current="page === current ? 'page' : undefined">
        <component :is="page.icon" v-if="page.icon" class="icon" aria-hidden="true" />
        <span class="grow clipped">{{ page.label?.() }}</span>
        <span v-if="page.badge?.()" class="badge">{{ page.badge() }}</span>
      </RouterLink>
    </template>
  </nav>
</template>

<style scoped>
p {
  margin: 14px 10px 2px;
  font-size: 12px;
}
.icon {
  color: var(--faint);
}
[aria-current] .icon {
  color: var(--accent);
}
.badge {
  padding: 0 7px;
  border-radius: 10px;
  background: var(--accent);
  color: var(--on-accent);
  font-size: 12px;
  font-weight: 600;
}
</style>
